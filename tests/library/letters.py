"""Small model-written papers, and model-written searches for each that avoid its words."""

PAPERS = {
    "If the publisher withdraws the commission after delivery, the writer receives forty percent"
    " of the agreed sum. Rights then revert to the writer.": [
        "kill fee",
        "What do I get paid if the magazine drops my article?",
    ],
    "Dr Amsel, oral surgery. Root canal treatment and one ceramic crown on the lower left molar."
    " Amount due within 30 days: 918.50.": [
        "dentist bill",
        "How much was it to have my tooth done?",
    ],
    "The garage replaced the brake pads and the clutch of the Volvo, for 640 crowns in all. Next"
    " inspection in May.": ["car repair cost", "Was hat die Autoreparatur gekostet?"],
    "Ihre Vertragskündigungsfrist beträgt sechs Wochen. Ihr Stromverbrauch lag bei 2100 kWh.": [
        "Kündigungsfrist Strom",
        "How early must I cancel my electricity contract?",
    ],
    "Dear Ms Quandt, we regret that the position of archivist has been filled. We will keep your"
    " details on file for six months.": ["job rejection letter", "Who turned down my application?"],
    "The tenant pays 940 crowns on the third of each month. No animals may be kept on the"
    " premises without written consent.": [
        "am I allowed a dog in the flat",
        "¿Cuánto es el alquiler?",
    ],
    "Booking K7QX: Oslo to Lisbon, departing 14 June at 06:40, seat 21C. One checked bag of 23 kg"
    " is included.": ["plane ticket to Portugal", "What is my luggage allowance?"],
    "Votre enfant est admis en classe de CP à la rentrée. La cantine coûte 4,20 € par repas.": [
        "school lunch price",
        "How much are my kid's meals at school?",
    ],
    "Haemoglobin 10.9 g/dL and ferritin 8 µg/L are both below range. Take ferrous sulphate once"
    " daily, and retest in three months.": ["blood test results", "Am I low on iron?"],
    "The policy covers fire, burglary and burst pipes up to 80,000. The policyholder bears the"
    " first 350 of each claim.": ["home insurance deductible", "Am I insured against theft?"],
    "Your vehicle was recorded at 68 km/h in a 50 zone on Harbour Road. The penalty of 115 is"
    " payable by 2 April.": ["speeding ticket", "When is my traffic fine due?"],
    "I leave the cottage to my niece Ilse, and my savings in equal parts to my two sons.": [
        "last will",
        "Who inherits the house?",
    ],
    "ご契約の携帯電話プランは月額2,980円で、データ容量は20GBです。": [
        "mobile phone contract",
        "How much data does my phone plan have?",
    ],
    "Boil the barley for an hour, and then add the carrots and the leeks. Season, and serve hot.": [
        "vegetable soup recipe",
        "Wie lange muss die Gerste kochen?",
    ],
}
