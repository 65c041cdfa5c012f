"""What the embedder tells messages apart by. They are model-written.

The embedder puts a sentence near its translations, so most are English. To correct a mistake, add
an example to the right group, on another subject than the mistaken message.
"""

_LISTED = {
    "talk": """
        | Hello | Good evening | Thank you very much | Thanks, that helped | Goodbye
        | See you tomorrow | How are you today? | Who are you? | What is your name? | Nice work
        | Are you a robot? | That is great, thanks | Okay, understood | Have a nice day
        | Danke schön | Guten Tag | Merci beaucoup | Salut, ça va ? | Muchas gracias | Buenos días
        | Ciao | Obrigado | Привет | 谢谢 | 你好 | こんにちは
    """,
    "question": """
        | Help me with the dishwasher | Hilf mir mit dem Drucker | Aide-moi avec la chaudière
        | Who wrote Moby Dick? | When did the war end? | How high is Mont Blanc?
        | What is the capital of Kenya? | Where is the nearest airport to Bruges?
        | Why is the sky blue? | Who won the election? | What will the weather be tomorrow?
        | How much does a ticket cost? | Is coffee bad for the heart?
        | What are the symptoms of measles? | How is diabetes treated?
        | What does the law say about divorce? | Which phone has the best camera?
        | Do you know when the museum opens? | Tell me about the Roman empire
        | Explain how vaccines work | What happened in Chile this week? | How do you cook rice?
        | What is the difference between a frog and a toad? | When was it founded? | Who leads it?
        | train times Vienna Budapest | gold price today | world cup 2018 winner
        | 2024 Olympic Games opening date | Nobel prize in physics 2021
        | earthquake in Japan death toll | best restaurants in Lyon | university entrance exam date
        | film festival best actress award | company revenue last quarter | population of Canada
        | new tax rules for pensioners | When is the payment due? | What is the monthly rent?
        | Who signed the contract? | What does section 4 say about overtime?
        | How many employees does the report mention? | When does the warranty expire?
        | When will the flights start again? | What is the total?
        | Who is the author of this document? | Does the contract allow subletting?
        | What is the invoice number? | On which page is the budget? | Who wrote the abstract?
        | What does the document say about insurance? | Find the phone number in this file
        | What is the date of this report? | Is there a penalty in this agreement?
        | What was decided about the roof? | How much was spent on travel?
        | Where was the meeting held? | Help me repair my bicycle | Help me with my router
        | Fix this error | Solve this problem | My dishwasher does not drain
        | The car shows a fault code | Why does this program crash? | Is this claim true?
        | Check this fact | I have a question | Question | Problem | Look at my lease
        | Search the internet for this | What does this error message mean?
        | Wie spät ist es in Tokio? | Was kostet ein Führerschein? | ¿Cuándo empieza el verano?
        | Combien d'habitants compte Lille ? | Где находится Байкал? | 北京到上海有多远 | 世界杯冠军
        | 東京タワーはいつ建てられましたか
    """,
    "task": """
        | Write a poem about autumn | Tell me a joke | Make up a story about a dragon
        | Write a function that sorts a list | Calculate 15 times 32 | Solve this equation for x
        | Suggest a name for my cat | Invent a slogan for a gym | Compose a song for a birthday
        | Pretend that you are a teacher | Give me ideas for a party | Tell me a riddle
        | How do you say apple in French? | Write an essay on friendship
        | Create a quiz for children | Schreibe ein Lied | Écris une histoire drôle
        | Напиши стихотворение | 写一首诗
    """,
    "own-text": """
        | Translate into English | Translate this into Spanish | Translate | Proofread
        | Shorten this | Make this shorter | Rewrite this more politely | Correct this email
        | Correct the mistakes | Fix the grammar | Improve this text | Improve the wording
        | Rephrase this sentence | Make it sound more professional | Check my spelling
        | Polish this paragraph | Edit my letter | Reply to this message | Answer this email
        | Does this sound good? | Is this written correctly? | Is this too rude? | Simplify this
        | What do you think of my draft? | Here is my letter | Read over my application
        | Say this in a friendlier way | Put this in formal language | Make it longer
        | Write a letter to my employer | Help me word this | Revise the following | Too harsh?
        | Warmer please | Cut this to fifty words | What should I reply? | Help me answer this
        | Any thoughts on it? | Liven it up | Can I send it like this?
        | Was soll ich darauf antworten? | Korrigiere diesen Text | Kürze diese Nachricht
        | Schreib das um | Reformule ce message | Relis ce texte | Traduce al inglés
        | Revisa esta carta | Traduci in francese | Переведи на английский | Перепиши вежливее
        | 翻译成英文 | 修改这段话 | 添削してください
    """,
    "personal": """
        | I have been depressed for months | I was told that I have a tumour
        | My husband wants a divorce | I lost my job last week | I am pregnant and scared
        | I cannot pay my debts, what should I do? | My test came back positive
        | My son has been taking drugs | Do I have cancer? | Am I going to be fired?
        | I feel lonely and I drink too much | My mother died yesterday | I owe the bank 20,000
        | Peter was diagnosed with leukaemia | Maria is in hospital since March
        | Lisa is getting divorced | Our neighbour was arrested on Tuesday
        | John cheated on his wife | Sara has an eating disorder
        | My boss is bullying me, what can I do? | Should I leave my boyfriend?
        | I quit at the end of the month because of my health | Tell him that I am sick
        | Mir geht es seit Wochen schlecht | Estoy embarazada | Sono stato licenziato
        | J'ai un cancer | Меня уволили | 我失业了 | 妻と別れました
    """,
    "summary": """
        | Summarise this document | Summarise this | Summary | Give me a summary
        | What is this about? | What are the main points? | Give me the highlights
        | Short version please | Give me an overview of the report | What does this file say?
        | Explain this paper to me | What are the most important things in this text?
        | Condense this article into a paragraph | Tell me briefly what the contract contains
        | What should I know from this document? | Describe the content of this file
        | Review this document | The essence in three sentences
        | What are the conclusions of the study? | Outline the argument
        | Bring me up to speed on this | Explain the whole thing in simple words
        | Fasse den Bericht zusammen | Was steht in dieser Datei? | Résume ce texte
        | De quoi parle ce texte ? | Resume este artículo | ¿De qué trata este archivo?
        | Riassumi il documento | Resuma o texto | Vat dit samen | Кратко перескажи документ
        | 总结这份文件 | この文書を要約して
    """,
    "list": """
        | List all the deadlines | List every person that is named | Extract all the amounts
        | Make a table of all payments | Give me a list of the action items
        | Find every mention of risk | Which dates appear in the document?
        | Put all the products in a table | Name each clause
        | Collect all the addresses from this file | Make a timeline of the events
        | Show all the figures | Who are all the parties in here? | Liste alle Aufgaben auf
        | Erstelle eine Tabelle aller Kosten | Dresse la liste des noms
        | Haz una lista de los gastos | Перечисли все пункты | 列出所有日期
    """,
    "comparison": """
        | Compare these two documents | What changed between the two versions?
        | How do these files differ? | Compare the contracts | Which of the two offers is better?
        | What is new in this version? | Vergleiche die beiden Dateien | Compara los dos documentos
        | Quelles sont les différences entre ces deux textes ? | Сравни эти документы
        | 比较这两份文件
    """,
}

PURPOSES = {
    purpose: [example.strip() for example in listed.split("|")[1:]]
    for purpose, listed in _LISTED.items()
}

_CHECKS = """
    | Fact-check this | Fact-check this text against its links | Verify the claims in this article
    | Check the citations | Do the sources support these statements? | Check the facts
    | Check whether the references say what the draft claims | Verify this against its sources
    | Mach einen Faktencheck | Prüfe die Quellen | Vérifie les faits | Comprueba las fuentes
    | Controlla le affermazioni | Проверь факты | 核实这些事实 | ファクトチェックして
"""
CHECK_OR_NOT = {
    "check": [example.strip() for example in _CHECKS.split("|")[1:]],
    "other": [
        *PURPOSES["own-text"],
        *(own for kind in ("question", "summary", "list") for own in PURPOSES[kind][::2]),
        *PURPOSES["comparison"],
    ],
}
