"""What signs, units and abbreviations stand for. In a reading, a capital is the name of that letter."""

from typing import NamedTuple


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _table(text: str) -> dict[str, str]:
    """Entries are parted by `;`, and each is one or more spellings, then `=` and their reading."""
    entries = (entry.rpartition("=") for entry in text.split(";"))
    return {spelling: " ".join(reading.split()) for spellings, _, reading in entries for spelling in spellings.split()}


class Currency(NamedTuple):
    one: str
    many: str
    one_cent: str = ""
    cents: str = ""


def _dollar(country: str) -> Currency:
    return Currency(f"{country} dollar", f"{country} dollars", "cent", "cents")


CURRENCY_SIGNS = "$£€¥₹₩₽₿₪₱₺₦฿₫₴"
_CURRENCIES = {
    "$": _dollar(""), "US$ USD": _dollar("U S"), "A$ AU$ AUD": _dollar("australian"), "NT$": _dollar("taiwan"),
    "C$ CA$": _dollar("canadian"), "NZ$ NZD": _dollar("new zealand"), "HK$ HKD": _dollar("hong kong"),
    "S$ SGD": _dollar("singapore"), "£ GBP": Currency("pound", "pounds", "penny", "pence"),
    "€ EUR": Currency("euro", "euros", "cent", "cents"), "¥ JPY": Currency("yen", "yen"),
    "₹ INR Rs": Currency("rupee", "rupees"), "₩ KRW": Currency("won/money", "won/money"),
    "₽": Currency("ruble", "rubles"), "₿": Currency("bitcoin", "bitcoin"), "₪": Currency("shekel", "shekels"),
    "₱": Currency("peso", "pesos"), "₺": Currency("lira", "lira"), "₦": Currency("naira", "naira"),
    "฿": Currency("baht", "baht"), "₫": Currency("dong", "dong"), "₴": Currency("hryvnia", "hryvnias"),
    "R$": Currency("real/money", "reais"), "CHF": Currency("swiss franc", "swiss francs"),
    "CNY RMB": Currency("yuan", "yuan"),
}  # fmt: skip
CURRENCIES = {sign: currency for signs, currency in _CURRENCIES.items() for sign in signs.split()}
SHORT_SCALES = _table(
    "k = thousand; m mm mn mil mln = million; b bn bln bil = billion; t tn trn = trillion; cr = crore"
)

GREEK = _table(
    """α = alpha; β = beta; γ Γ = gamma; δ Δ = delta; ε = epsilon; ζ = zeta; η = eta; θ Θ = theta; ι = iota; κ = kappa;
    λ Λ = lambda; μ = mu; ν = nu; ξ = xi; π Π = pi; ρ = rho; σ Σ = sigma; τ = tau; φ Φ = phi; χ = chi/greek;
    ψ Ψ = psi; ω Ω = omega"""
)
# Those with no reading here have one only in some contexts.
SYMBOLS = _table(
    """& = and; + = plus; = == = equals; % = percent; ‰ = per mille; @ = at; − = minus; × = times; ÷ = divided by;
    ± +/- = plus or minus; ≈ = approximately; ≠ != = is not equal to; ≤ <= = less than or equal to;
    ≥ >= = greater than or equal to; √ = the square root of; ∞ = infinity; ° = degrees; § = section; ¶ = paragraph;
    © = copyright; № = number; ♭ = flat; ♯ = sharp; ¢ = cents; ∑ = the sum of; ∈ = in; # ~ ^ < > ⋅ ="""
)
SET_PHRASES = _table(
    """401(k) 401k = four oh one K; 403(b) = four oh three B; 501(c)(3) = five oh one C three; 24/7 = twenty four seven;
    9/11 = nine eleven; 50/50 50-50 = fifty fifty; 20/20 = twenty twenty; 7-11 = seven eleven; w/o = without;
    w/ = with; b/c = because; c/o = care of; n/a = N A; a/c = A C; i/o = I O; and/or = and or; ph.d = P H D;
    b.sc = B S C; m.sc = M S C; e.g = for example; i.e = that is; .net = dot net; .com = dot com;
    ww1 = world war one; ww2 = world war two;
    s/he = she or he; y/o = year old"""
)

# What makes `name.ending` an address or a file name. The second kind may be a new sentence, and needs a path.
ENDINGS = words(
    """com org net edu gov mil int info biz io ai app dev co uk ca au nz fr de es nl ch se dk fi pl ru cn jp kr br mx za
    eu tv fm ly gg xyz tech txt pdf doc docx xls xlsx ppt pptx csv tsv json jsonl xml yaml yml toml html htm css js ts
    py cpp java rb rs sh exe dll zip tar gz jpg jpeg png gif svg mp3 mp4 wav flac md ini cfg php sql"""
)
WORDLIKE_ENDINGS = words("it in is to so no me us be at my am")

# A `+` marks where the plural's s goes, and `,` parts an irregular singular from its plural.
_LENGTHS = _table(
    """km kms = kilometer+; m = meter+; cm = centimeter+; mm = millimeter+; nm = nanometer+; μm = micrometer+;
    mi = mile+; ft = foot, feet; yd yds = yard+; in = inch, inches"""
)
UNITS = (
    _LENGTHS
    | {
        unit + power: ", ".join(f"{shape} {form}" for form in name.split(", "))
        for unit, name in _LENGTHS.items()
        for powers, shape in (("2²", "square"), ("3³", "cubic"))
        for power in powers
    }
    | _table(
        """kg kgs = kilogram+; g gm gms = gram+; mg = milligram+; μg mcg = microgram+; ng = nanogram+; lb lbs = pound+;
        oz = ounce+; l L = liter+; ml mL = milliliter+; dl dL = deciliter+; cl = centiliter+; μl μL = microliter+;
        gal = gallon+; qt = quart+; tsp tsps = teaspoon+; tbsp tbsps tbs = tablespoon+; cc = C C, C C; ha = hectare+;
        sqft = square foot, square feet; sqm = square meter+; nmi = nautical mile+; h hr hrs = hour+;
        min mins = minute+; s sec secs = second+; s² s2 = second+ squared; ms = millisecond+; μs = microsecond+;
        ns = nanosecond+; yr yrs = year+; mo mos = month+; wk wks = week+; mph = mile+ per hour;
        kph kmh kmph = kilometer+ per hour; mpg = mile+ per gallon; kn kt kts = knot+; fps = frame+ per second;
        bpm = beat+ per minute; wpm = word+ per minute; ppm = part+ per million; Hz = hertz; kHz = kilohertz;
        MHz = megahertz; GHz = gigahertz; W = watt+; kW = kilowatt+; MW = megawatt+; mW = milliwatt+; GW = gigawatt+;
        Wh = watt hour+; kWh = kilowatt hour+; MWh = megawatt hour+; GWh = gigawatt hour+; TWh = terawatt hour+;
        V = volt+; kV = kilovolt+; mV = millivolt+; mA = milliamp+; μA = microamp+; mAh = milliamp hour+; Ω = ohm+;
        kΩ = kilo ohm+; MΩ = mega ohm+; μF = microfarad+; hp = horsepower; kJ = kilojoule+; MJ = megajoule+;
        cal = calorie+; kcal = kilocalorie+; eV = electron volt+; keV = K E V; MeV = M E V; GeV = G E V;
        Nm = newton meter+; kN = kilonewton+; Pa = pascal+;
        kPa = kilopascal+; hPa = hectopascal+; MPa = megapascal+; psi = P S I; atm = atmosphere+; dB = decibel+;
        mmHg = millimeter+ of mercury; mol = mole+; mmol = millimole+; μmol = micromole+; KB kB = kilobyte+;
        MB = megabyte+; GB = gigabyte+; TB = terabyte+; PB = petabyte+; KiB = kibibyte+; MiB = mebibyte+;
        GiB = gibibyte+; kbps = kilobit+ per second; Mbps = megabit+ per second; Gbps = gigabit+ per second;
        kbit = kilobit+; Mbit = megabit+; Gbit = gigabit+; px = pixel+; pt pts = point+; pcs = piece+; ° deg = degree+;
        °C = degree+ celsius; °F = degree+ fahrenheit; ¢ = cent+"""
    )
)
# People vary the case of all but the shortest units, where case is the meaning.
_BY_LOWER_CASE = {unit.lower(): name for unit, name in UNITS.items() if len(unit) > 2 or unit in words("km kg cm ml")}
_BY_LOWER_CASE |= {unit.lower(): UNITS[unit] for unit in "oz lb ft Hz kW KB MB GB TB dB hp hr".split()}
# These mean the unit even with no number before them.
PLAIN_UNITS = words("km kms kg kgs cm lbs tsp tbsp mph kph kwh ghz mhz khz hz mbps gbps hrs mins secs yrs sqft kcal")


def unit_name(text: str) -> str | None:
    return UNITS.get(text) or _BY_LOWER_CASE.get(text.lower())


MONTHS = "january february march april may june july august september october november december".split()
MONTH_NAMES = {month[:3]: month for month in MONTHS} | {month: month for month in MONTHS} | {"sept": "september"}
WEEKDAYS = _table(
    """mon monday = monday; tue tues tuesday = tuesday; wed weds wednesday = wednesday; fri friday = friday;
    thu thur thurs thursday = thursday; sat saturday = saturday; sun sunday = sunday"""
)

# These are read so wherever they stand, unless a rule says otherwise.
ABBREVIATIONS = _table(
    """mr = mister; mrs = misses; dr = doctor; st = saint; mt = mount; jr jnr = junior; sr snr = senior;
    prof = professor; lt = lieutenant; capt = captain; sgt = sergeant; cpl = corporal; pvt = private; cmdr = commander;
    vs = versus; etc = et cetera; eg = for example; ie = that is; approx = approximately; dept = department;
    govt = government; inc = incorporated; ltd = limited; corp = corporation; bros = brothers; assn = association;
    univ = university; intl = international; blvd = boulevard; hwy = highway; pkwy = parkway; rd = road;
    avg = average; misc = miscellaneous; qty = quantity; amt = amount; appt = appointment; asst = assistant;
    attn = attention; bldg = building; mgmt = management; mgr = manager; incl = including; excl = excluding;
    esp = especially; esq = esquire; pls plz = please; thx = thanks; sq = square; cf = compare; viz = namely;
    feb = february; apr = april; aug = august; sep sept = september; oct = october; nov = november; dec = december;
    tue tues = tuesday; thur thurs = thursday; fri = friday; calif = california; fla = florida; xmas = christmas;
    aka = A K A; id = I D; ids = I D's; ai = A I; phd = P H D; phds = P H D's; bsc = B S C; msc = M S C; ph = P H;
    wwi = world war one; wwii = world war two"""
)
# Those of them that are also written in capitals.
SHOUTED_ABBREVIATIONS = words(
    "mr mrs dr st jr sgt capt prof vs etc inc ltd corp dept blvd feb aug sept oct nov xmas wwi wwii"
)
BEFORE_NAMES = _table(
    """gen = general; col = colonel; maj = major; adm = admiral; sen = senator; rep = representative; gov = governor;
    pres = president; rev = reverend; hon = honorable; fr = father; ft = fort; det = detective; insp = inspector;
    supt = superintendent; brig = brigadier; atty = attorney; sec = secretary; ste = saint; amb = ambassador"""
)
BEFORE_NUMBERS = _table(
    """no nr = number; nos = numbers; vol = volume; vols = volumes; fig = figure; figs = figures; p pg = page;
    pp = pages; ch chap = chapter; sec sect = section; art = article; para = paragraph; eq = equation; ep = episode;
    apt = apartment; ste = suite; ext = extension; rm = room; op = opus; ver = version; tel = telephone; pt = part;
    pop = population; est = established; max = maximum; min = minimum; rte = route; mk = mark; ref = reference"""
)
STREETS = _table(
    """st street = street; ave av avenue = avenue; rd road = road; dr drive = drive; blvd boulevard = boulevard;
    ln lane = lane; ct court = court; pl place = place; sq square = square; pkwy parkway = parkway; way = way;
    ter terrace = terrace; cir circle = circle; hwy highway = highway"""
)
COMPASS = _table(
    "n = north; s = south; e = east; w = west; ne = northeast; nw = northwest; se = southeast; sw = southwest"
)
STATES = _table(
    """AL = alabama; AK = alaska; AZ = arizona; AR = arkansas; CA = california; CO = colorado; CT = connecticut;
    DE = delaware; FL = florida; GA = georgia; HI = hawaii; ID = idaho; IL = illinois; IN = indiana; IA = iowa;
    KS = kansas; KY = kentucky; LA = louisiana; ME = maine; MD = maryland; MA = massachusetts; MI = michigan;
    MN = minnesota; MS = mississippi; MO = missouri; MT = montana; NE = nebraska; NV = nevada; NH = new hampshire;
    NJ = new jersey; NM = new mexico; NY = new york; NC = north carolina; ND = north dakota; OH = ohio; OK = oklahoma;
    OR = oregon; PA = pennsylvania; RI = rhode island; SC = south carolina; SD = south dakota; TN = tennessee;
    TX = texas; UT = utah; VT = vermont; VA = virginia; WA = washington; WV = west virginia; WI = wisconsin;
    WY = wyoming"""
)
