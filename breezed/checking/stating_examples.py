"""What the embedder tells a statement of fact from talk by. The examples are model-written.

The embedder puts a sentence near its translations, so most are English.
"""

_LISTED = {
    "talk": """
        | That is a great question. | I hope this helps. | Happy to help!
        | Let us take a closer look.
        | Here is a short overview. | Tell me if you need more detail. | I can also draw up a table.
        | Thanks for reading. | But there is more to the story. | The answer may surprise you.
        | This article explains how it works. | In the next section we turn to the costs.
        | What a view! | It is well worth a visit. | Personally, I find it beautiful.
        | In my opinion that is a shame. | We should all do better. | Imagine standing at the top.
        | Enjoy your trip! | Good luck with your project. | Subscribe to our newsletter.
        | Click here to learn more. | Share this story with your friends. | All rights reserved.
        | Only time will tell. | So much for the background. | Now for the details.
        | That is the short version. | A few things are worth noting. | It is a fascinating subject.
        | Sorry for the confusion. | You are absolutely right. | Yours sincerely, Anna
        | Hello everyone, and welcome back. | Please consult a professional before you decide.
        | Keep reading to find out why. | Think about that for a moment. | To sum up briefly.
        | I could not find more information on this. | Do not miss it.
        | It depends on what you need.
        | Ich hoffe, das hilft dir weiter. | Schauen wir uns das an. | Gern geschehen!
        | Meiner Meinung nach lohnt es sich. | Voici un bref résumé. | N'hésitez pas à demander.
        | Espero que te sirva. | Veamos los detalles. | Ottima domanda! | Надеюсь, это поможет.
        | Давайте разберёмся. | 希望对你有帮助。 | 下面是详细介绍。 | 参考になれば幸いです。
    """,
    "fact": """
        | The bridge is made of steel. | The museum is closed on Mondays. | It sank. | He resigned.
        | She was born in Lyon. | The company filed for bankruptcy. | Prices rose sharply.
        | Coffee raises blood pressure. | You need a permit to fish there. | Entry is free.
        | We moved our factory to Poland. | The court rejected the appeal. | Nobody was injured.
        | Bees pollinate most fruit trees. | The law bans smoking in parks. | It was never finished.
        | Critics called the film a failure. | The minister said that talks would go on.
        | Experts recommend a yearly test. | The drug should not be taken with alcohol.
        | It is the oldest church in the country. | The library supports streaming responses.
        | The town lies on the river. | Most visitors come in summer. | They later married.
        | This led to a shortage of grain. | The study found no effect. | Our sales have doubled.
        | However, the plan was dropped. | The results were disappointing for investors.
        | I worked there as an engineer. | The island is famous for its beaches.
        | You can book tickets online. | The report explains the delay by a lack of staff.
        | The team won the final. | It runs on batteries. | The storm destroyed the roof.
        | In short, the vaccine is safe and effective. | The new model is faster and cheaper.
        | There is no evidence for this. | The disease may spread through water.
        | Die Brücke wurde im Krieg zerstört. | Der Eintritt ist kostenlos. | Er trat zurück.
        | Le musée est fermé le lundi. | La loi interdit ces produits. | El río nace en los Andes.
        | La fabbrica ha chiuso. | Завод выпускает тракторы. | Он родился в Киеве.
        | 这座桥是石头建的。 | 公司已经停产。 | この寺は火事で焼けた。
    """,
}

EXAMPLES = {
    group: [example.strip() for example in listed.split("|")[1:]]
    for group, listed in _LISTED.items()
}
