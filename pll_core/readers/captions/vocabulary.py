"""The words that stand next to names without being part of them, as `plain` gives them."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


ABBREVIATED_TITLES = word_set(
    "mr mrs ms mx messrs dr drs prof rev revd fr hon rt sen rep gov pres sec amb gen lt col maj "
    "capt cpt sgt cpl pte pvt pfc spc adm cmdr cdr brig supt insp det cllr mme mlle sra srta smt "
    "ssgt tsgt msgt lcpl ens lieut comdr adj asst atty ald mgr msgr dott dra ing mag"
)
TITLES = ABBREVIATED_TITLES | word_set(
    """miss mister madam madame mademoiselle monsieur senor senora signor signora herr frau sir dame
    doctor professor reverend rabbi imam pastor archbishop cardinal monsignor president presidente
    vice premier prime minister secretary chancellor senator congressman congresswoman governor
    representative mayor mayoress councillor councilman councilwoman alderman ambassador envoy
    commissioner chairman chairwoman chair director manager coach captain skipper general colonel
    lieutenant sergeant corporal private admiral commander officer inspector detective constable
    superintendent sheriff attorney principal headmaster headmistress headteacher teacher nurse
    matron actor actress singer author writer artist chef ceo spokesman spokeswoman spokesperson
    leader chief executive former deputy founder striker goalkeeper midfielder defender quarterback
    pitcher champion winner candidate bride groom burgermeister kanzler kanzlerin prasident ministre
    ministro ministra maire alcalde canon deacon chaplain shri shrimati hrh"""
)
# These stay with a single name, as in "Queen Sofia". Some are also given names or surnames.
NOBLE_RANKS = word_set(
    """king queen prince princess pope emperor empress sultan sheikh duke duchess earl count
    countess baron baroness lord lady"""
)
RANKS = NOBLE_RANKS | word_set(
    "bishop dean judge justice major marshal father mother sister brother"
)
# These stay with a surname alone, which may be that of a husband and of his wife.
COURTESY_TITLES = word_set("mr mrs ms miss herr frau mme madame monsieur senor senora sra")
WIVES_TITLES = word_set("mrs frau mme madame senora sra")
# These stay with a first name, as in "Aunt Edith", or stand for one; the familiar ones do neither.
FAMILIAR = word_set("baby cousin lil")
RELATIVES = FAMILIAR | word_set(
    """aunt auntie aunty uncle grandma grandpa granny grandad granddad grandmother
    grandfather gran nana nan oma opa tante onkel tia tio mum mom mummy mommy mama dad daddy papa"""
)
SHORTENED_NAMES = word_set("st ste wm geo chas thos jas jno robt benj saml edw")
PARTICLES = word_set(
    "van von der den de del della di da das dos do du la le ter ten te bin bint ibn al el ap af zu "
    "binti ould"
)
SUFFIXES = word_set("jr sr jnr snr ii iii iv")
HONOURS = word_set(
    "mp mep msp mla obe mbe cbe kbe dbe kcb kcmg cmg vc dso dfc dcm frs qc kc phd md esq jp rn dds"
)
AGENCIES = word_set(
    """ap afp reuters getty epa efe dpa upi pa aap anp ansa xinhua tass bloomberg alamy shutterstock
    corbis magnum wireimage sipa"""
)
DAYS = word_set("monday tuesday wednesday thursday friday saturday sunday christmas xmas easter")
CALENDAR = DAYS | word_set(
    """january february march april may june july august september october november december jan feb
    mar apr jun jul aug sep sept oct nov dec"""
)
# Words of grammar and of position. Those that are names too, such as "Will", are left out.
FUNCTION_WORDS = word_set(
    """a an the and or but of in on at to from for with without by as is are was were be been has
    have had his her their our my its this that these those who whom which while when where after
    before during about beside behind between near next also not he she they we me us him them left
    right centre center middle front back rear row top bottom seated standing sitting kneeling
    pictured photo photograph picture portrait unknown unidentified unnamed und et avec mit con"""
)
# A name with one of these after it is that of a place, a prize or a firm.
NAMED_THINGS = word_set(
    """airport arena auditorium avenue ave award awards boulevard blvd bridge building campus
    cathedral center centre chapel church clinic college cup dam elementary expressway foundation
    freeway fund gallery gardens gymnasium hall highway hospital hotel inc institute institution
    library ltd medal memorial monument museum observatory park parkway pavilion plaza prize road rd
    scholarship school square stadium station street terminal theater theatre tower trophy tunnel
    university academy lecture lectures act day house room wing field court lane drive trust society
    company corporation administration government estate collection archive archives studio studios
    show band orchestra barracks festival"""
)
# A name with one of these before it is that of a place, a ship or a storm.
NAMING_WORDS = word_set(
    """st saint ste san santa sao fort ft mount mt lake port cape camp uss hms ss rms mv hurricane
    typhoon cyclone rue avenida avenue boulevard plaza piazza calle estadio stade lycee hotel"""
)
