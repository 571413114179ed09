en: {name: English, sample: "The last ferry leaves at sunset, so we still have time for a walk along the harbour."}
zh: {name: Chinese, sample: "最后一班渡轮在日落时出发，我们还有时间沿着港口散散步。"}
ja: {name: Japanese, sample: "最後のフェリーは日没に出るので、港を散歩する時間はまだあります。"}
fr: {name: French, sample: "Le dernier ferry part au coucher du soleil, nous avons donc le temps de longer le port."}
es: {name: Spanish, sample: "El último ferri sale al atardecer, así que todavía podemos pasear por el puerto."}
de: {name: German, sample: "Die letzte Fähre geht bei Sonnenuntergang, wir haben also noch Zeit für einen Spaziergang am Hafen."}
it: {name: Italian, sample: "L'ultimo traghetto parte al tramonto, quindi abbiamo ancora tempo per passeggiare lungo il porto."}
pt: {name: Portuguese, sample: "O último barco parte ao pôr do sol, por isso ainda temos tempo para passear pelo porto."}
nl: {name: Dutch, sample: "De laatste veerboot vertrekt bij zonsondergang, dus we hebben nog tijd voor een wandeling langs de haven."}
hi: {name: Hindi, sample: "आख़िरी नाव सूरज ढलने पर जाती है, इसलिए हमारे पास बंदरगाह पर टहलने का समय है।"}
ar: {name: Arabic, sample: "تغادر العبّارة الأخيرة عند الغروب، فما زال لدينا وقت للتنزه في الميناء."}
zhen: {name: Chinese with English, sample: "我们用 Python 写了一个小程序，明天给大家看 demo。"}
