"""What the rules know of English. It is a list of the words around names, not of names."""

from memory.dates import MONTHS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words("""
    a about above across after again against all almost along already also although always am among
    an and another any anybody anyone anything anytime anyway anyways anywhere are around as at away
    back be because been before behind being below beside besides between beyond both but by can
    cannot cant could despite did didnt do does doesnt doing done dont down during each eight either
    else enough even ever every everybody everyone everything everywhere except few five following
    for four from further furthermore had has have having he hence her here hers herself him himself
    his how however hundred i if im in including indeed inside instead into is isnt it its itself
    ive just last later least less let lets like many may maybe me meanwhile might mine more
    moreover most much must my myself near neither never nevertheless next nine no nobody none
    nonetheless nor not nothing now of off often on once one only onto or other others otherwise our
    ours out outside over overall per perhaps plus quite rather regarding same seven several shall
    she should since six so some somebody somehow someone something sometimes somewhere soon still
    such ten than that thats the their theirs them then there therefore these they this those though
    three through throughout thus till to today together tomorrow tonight too toward towards twelve
    twenty two under unless unlike until up upon us using versus very via was we were what whatever
    whats when whenever where whereas wherever whether which while who whoever whom whose why will
    with within without wont would yesterday yet you your youre yours yourself
""")

INTERJECTIONS = _words("""
    absolutely agreed ah aha alright amazing asap aw awesome aww awww btw bye cheers congrats
    congratulations cool damn dang dear definitely dude eh exactly fyi gee glad gonna goodbye gosh
    gotcha gotta ha hah haha hahaha hello hey hi hiya hm hmm hooray huh idk imo kinda kudos lmao lol
    meh mm mmm nah nice nope oh ok okay omg oof ooh oops ouch phew please pls ps smh sorry sure tbh
    thank thanks thx totally ugh uh um wanna welcome well whoa woah woo woohoo wow wtf ya yay yea
    yeah yep yes yikes yo yum yup
""")

# They open orders and clipped sentences: "Ask Priya", "Met Tomas at noon".
VERBS = _words("""
    add allow appreciate ask avoid believe born bought bring brought build built buy call came catch
    change check choose chose come consider contact create define delete deploy describe disable
    email enable enjoy ensure explain feel feels felt find fix follow forget forgot found gave get
    give given go going gone got guess hang hear heard help hold hope imagine include install invite
    join keep kept know known learn leave left listen look looks lost love made make makes meet
    mention met miss move need needs note notify paid pick ping prefer provide put ran read remember
    remind remove replace run said saw say see seems seen send sent set share show sound sounds
    speak spent spoke start stay stop suppose switch take takes talk tell think thought told took
    try turn update upgrade use visit wait want watch went wish won write wrote
""")

# Not names by themselves at the start of a sentence, though they may begin one: "New York".
ORDINARY = _words("""
    access account action address advice age air answer app area art author baby bad balance beach
    beautiful best better big black blue body book boy breakfast budget bug business cache car care
    case cash cat child children city class client code coffee color colour company content context
    cost country crazy culture current customer cute dad dance data database date day deadline
    default design dinner dog due early easy end energy error evening event example excellent
    exercise experience failure faith family fantastic fast father fear feature feedback file final
    fine first fish food free fresh friend full fun funny future game general girl goal good great
    green group growth guy half happy hard health heart high history home hot house huge human idea
    image important info input issue item job joy key kid language large late latency lead level
    life light line list little location log long lot low luck lunch main major man manager member
    memory men method mind model modern mom money month morning mother mum music name nature new
    news night number office old open order output owner page pain paper part party password past
    peace people perfect person phone photo place plan point policy poor port power practice pretty
    price priority problem process product profit progress project proud public quality question
    quick rain real reason recent red release rent report research result revenue review right risk
    role room rule sad salary school science second server service short similar simple size sleep
    small snow social software source space special sport staff stage state status step storage
    story stress strong stuff subject success summary summer super support sweet system table task
    tea team test text thing third time timeout tip title todo top topic total tough traffic travel
    trip true trust truth type typical user value version video warning water way weather week
    weekend white winter woman women word work world wrong year yoga young
""")
# Clipped notes leave out the article: "Landlord wants the keys".
ROLES = _words("""
    accountant admin agent analyst auditor boss builder buyer coach colleague consultant contractor
    coworker dentist designer developer doctor driver editor electrician employee employer engineer
    founder guest intern investor landlady landlord lawyer maintainer mechanic neighbor neighbour
    nurse partner patient plumber recruiter reviewer seller student supplier teacher tenant tester
    therapist vendor vet visitor
""")
# What a form or a table's cell says of a thing: "Priority: Medium".
VALUES = _words("""
    absent annual auto automatic basic complete custom draft empty external false female internal
    invalid male manual medium minor neutral normal odd offline online optional overdue partial
    present primary private ready regular remote secondary standard temporary unknown unpaid urgent
    valid
""")

CALENDAR = _words(" ".join(MONTHS)) | _words("""
    monday tuesday wednesday thursday friday saturday
    sunday mon tue tues wed thu thur thurs fri sat mondays tuesdays wednesdays thursdays fridays
    saturdays sundays am pm utc gmt cet est pst bc ad bce ce q1 q2 q3 q4
""")
ALSO_GIVEN_NAMES = _words("april may june august jan will")
ALSO_ABBREVIATIONS = _words("US WHO")

UNITS = _words("""
    usd eur gbp chf jpy kb mb gb tb kib mib gib tib hz khz mhz ghz kw kwh tv id hour week month year
""")

TITLES = _words("""
    aunt captain ceo cfo chairman chancellor chief colonel coo cto dame deputy director dr emperor
    governor judge king lady leader lord mayor minister miss mp mr mrs ms mx pope premier president
    prime prince princess prof professor queen secretary senator sir uncle vice vp
""")

NATIONALITIES = _words("""
    african american arab asian australian austrian belgian brazilian british canadian chinese czech
    danish dutch egyptian english european finnish french german greek indian iranian irish israeli
    italian japanese korean mexican norwegian polish portuguese roman russian scottish soviet
    spanish swedish swiss thai turkish ukrainian vietnamese welsh
""")

# Lower-case words inside a name: "Ludwig van Beethoven".
PARTICLES = _words("& al bin da das de del della den der di do dos du el ibn la le upon van von y")

ORGANISATIONS = _words("""
    academy agency airlines alliance assembly association bank board bureau center centre church
    club co coalition college commission committee company congress corp corporation council court
    department faculty federation foundation front gmbh group holdings hospital house inc institute
    institution lab laboratory labs league library llc ltd ministry movement museum office
    organisation organization parliament party plc school senate society systems technologies union
    university
""")
PLACES = _words("""
    airport avenue bay beach bridge canyon cape city coast county district duchy empire gulf harbor
    harbour island islands isle kingdom lake mount mountain mountains ocean park province republic
    river road sea springs square state states station strait street valley
""")
EVENTS = _words("""
    award battle championship conference convention cup day expo festival games marathon olympics
    prize revolution siege summit symposium treaty war workshop
""")

# What follows a sentence's subject, besides words that end in -s or -ed.
AFTER_A_SUBJECT = _words("""
    already also became began bought broke brought built came can chose could did drove fell felt
    flew found gave got grew had held just kept knew led left lost made may met might must never no
    now often paid put quit ran read said sat saw sent set should sold spent spoke still taught
    thought told took went will won would wrote
""")
PEOPLE_DO = _words("""
    agreed asked believes decided joined knows leads likes lived lives loves manages married met
    owns prefers promised said says thinks told wants worked works wrote
""")
SAID_TO_PEOPLE = _words("ask asked dear hello hey hi married met tell thanks told")
