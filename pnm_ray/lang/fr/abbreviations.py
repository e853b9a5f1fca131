"""French abbreviations and symbols."""

from pnm_ray.text.tables import pairs

# What a token means wherever it stands.
SHORT_FORMS = pairs(
    """Mme=madame; Mmes=mesdames; MME=madame; Mlle=mademoiselle; Mlles=mesdemoiselles; Melle=mademoiselle; Mr=monsieur;
    Dr=docteur; Pr=professeur; Mgr=monseigneur; St=saint; Ste=sainte; Cie=compagnie; Sté=société; bd=boulevard;
    Bd=boulevard; vs=versus; rdv=rendez-vous; svp=s' il vous plaît; SVP=s' il vous plaît; stp=s' il te plaît;
    càd=c'est-à-dire; km=kilomètres; kg=kilogrammes; cm=centimètres; mg=milligrammes; ml=millilitres; &=et; +=plus;
    %=pour cent; ‰=pour mille; €=euros; $=dollars; £=livres; ¥=yens; °=degrés; §=paragraphe; @=arobase; ×=fois;
    ÷=divisé par; −=moins; ±=plus ou moins; <=inférieur à; >=supérieur à; ≤=inférieur ou égal à; ≥=supérieur ou égal à;
    ≈=environ; ²=au carré; ³=au cube; π=pi; α=alpha; β=bêta; γ=gamma; ½=un demi; ⅓=un tiers;
    ⅔=deux tiers; ¼=un quart; ¾=trois quarts"""
)

_NAME = r"(?= (?:[A-ZÀ-Þ]|l[ea] |les |l'|de |d'))"
_FIGURE = r"(?= ?(?:\d|[IVX]+\b|[LRD]\.? ?\d))"
_PERIOD = r"(?:jour|semaine|mois|an|année|heure|minute|seconde|nuit|personne|habitant|pièce|kilo|litre|mètre)\b"
# The first token of each pattern, the pattern, and its words.
IN_CONTEXT = [
    ("M", rf"(?<![A-Z]\. )M\.{_NAME}", "monsieur"),
    ("MM", rf"MM\.?{_NAME}", "messieurs"),
    ("Me", r"Me(?= [A-ZÀ-Þ])", "maître"),
    ("Dr", r"Dr\.", "docteur"),
    ("Mr", r"Mr\.", "monsieur"),
    ("St", r"St\.(?= ?[A-ZÀ-Þ])", "saint"),
    ("n N", r"[nN] ?°s(?= ?\d)", "numéros"),
    ("n N", r"[nN] ?°", "numéro"),
    ("no No", r"[nN]o\.?(?= ?\d)", "numéro"),
    ("p", r"p\. ?ex\.", "par exemple"),
    ("p", rf"p\.{_FIGURE}", "page"),
    ("pp", rf"pp\.{_FIGURE}", "pages"),
    ("t", rf"t\.{_FIGURE}", "tome"),
    ("c", r"c\.-(?:à|a\u0300?)-d\b\.?", "c'est-à-dire"),
    ("c-à-d", r"c-à-d\.?", "c'est-à-dire"),
    ("av", r"av\.? J\.?-?C\b\.?", "avant Jésus-Christ"),
    ("ap apr", r"apr?\.? J\.?-?C\b\.?", "après Jésus-Christ"),
    ("J.-C. J.-C J-C", r"(?:(?<=avant )|(?<=après ))J\.?-C\.?", "Jésus-Christ"),
    ("av Av", rf"[aA]v\.{_NAME}", "avenue"),
    ("cf Cf", r"[cC]f\b\.?", "confer"),
    ("env", r"env\.", "environ"),
    ("ex Ex", r"(?<=par )ex\.|[eE]x\.(?= ?:)", "exemple"),
    ("tél Tél Tel", r"[tT]él\b\.?|Tel\.?(?= ?[:\d])", "téléphone"),
    ("s", r"(?:(?<=[\dIVXivx]e )|(?<=ème )|(?<=[1I]er ))s\.", "siècle"),
    ("=", r"(?<=\d)=|(?<=[\w)] )=(?= ?[\w(-])|(?<=\w)=(?=\w)", "égale"),
    ("/", rf"(?<=[\w€$%] )/ ?(?={_PERIOD})|(?<=[\w€$%])(?<!jour)(?<!mois)/(?={_PERIOD})", "par"),
    ("Y", r"(?<=[a-zé] )Y(?! [aA]\b)", "i grec"),
    ("x", r"(?<=\d)x(?=\d)|(?<=\d )x(?= \d)", "fois"),
    *(
        (f"{short} {short.title()}", rf"(?i:{short})\.{_FIGURE}", words)
        for short, words in pairs("art=article; chap=chapitre; vol=volume; fig=figure; al=alinéa; éd=édition").items()
    ),
    *(
        (short, rf"(?:(?<=\d )|(?<=1er )){short}\.", month)
        for short, month in pairs(
            "janv=janvier; févr=février; fév=février; avr=avril; juil=juillet; sept=septembre; oct=octobre;"
            "nov=novembre; déc=décembre"
        ).items()
    ),
]
