# Word lists for the checks in code, in lower case and separated by spaces.

# Frequent in English and rare in other languages that use Latin letters.
english: >
  the of is and what which who whom whose why how where when with from that this these those are were does did can
  could would should you your they their them it its his she there not than then if for to be been have some about
  into following

# The same for other languages, a line or so each, without the words that English text or formulas use.
not_english: >
  el los las del que qué cuál cuáles cómo es una por para se según siguientes
  le les des du une est sont quel quelle quels quelles dans pour qui avec sur au aux pas
  der das und ist ein eine einer nicht welche welcher welches wie wird von mit den für sind zu auf
  um uma não qual quais são da dos em com é seguintes
  il che della delle di è quale quali sono gli nel
  het een wat welke zijn niet voor wordt van hoe
  och är att vilken vilket vad som på og hvad hvilken ikke av
  jest się nie który która które jak czy jaký který je
  bir için nedir hangisi ile bu
  yang dan adalah apa dari untuk dengan ini manakah
  của là và không những trong nào được
  mikä että ja kwa ya ni wa gani egy az és melyik este și

function_words: >
  a an the of in on at to for from by with without into onto over under about as and or but nor not no if then than
  that this these those which what who whom whose where when why how is are was were be been being am do does did have
  has had will would can could should may might must shall it its he she they them his her their you your i we our my
  me him us s t there so such also more most some any all each both only other following up out one very because

# Verbs that make a sentence a task, with or without a question mark.
commands: >
  find calculate compute determine evaluate solve simplify identify select choose pick name state give list estimate
  express convert describe explain define compare discuss predict derive write match rank arrange indicate classify
  translate factor obtain show prove differentiate distinguish construct use outline complete fill

# A stem made of these words alone, like "Which of the following is most accurate?", names no subject.
stem_frame: >
  which what one ones of the these those following below is are a an not most best least statement statements sentence
  sentences option options choice choices answer claim claims true false correct incorrect accurate right wrong select
  choose identify pick find all except likely given here among would be could s

# Absolute wherever they stand.
absolute: >
  always never everyone everybody everywhere nobody nowhere completely entirely totally absolutely solely exclusively
  impossible undoubtedly invariably definitely certainly forever

# Absolute in a short choice, or as its first word. Inside a long one they mostly just count something.
absolute_if_prominent: >
  only all every everything nothing none entire

vague: >
  bunch certain commonly fairly few frequently generally hardly largely lot lots mainly many may might most mostly
  normally occasional occasionally often perhaps plenty possibly probably rarely relatively seldom several some
  somehow sometime sometimes somewhat typically unusually usually various

# What joins the parts of a choice like "both I and III are true".
combining: >
  both only either neither statement statements option options is are true false correct incorrect not but and or nor

pairing: >
  both neither either

# A meta-option starts with one of these words, or has one of the next list's.
meta_openers: >
  all any both each either every none neither only answer answers option options choice choices statement statements
  a b c d e f g h i j

undecidable: >
  determined determine answered decided known information info data tell say know answer option choice

# A stem with none of these has no negative. `t` is the end of "doesn't".
negative: >
  not cannot never t incorrect incorrectly untrue inaccurate unlikely wrong false least except exception but

counts: >
  zero one two three four five six seven eight nine ten eleven twelve

months: >
  january february march april may june july august september october november december

# The lists below tell a choice's grammatical form.
subjects: >
  it they he she we you i there nothing

auxiliaries: >
  is are was were am has have had will would can cannot could should must may might does do did

prepositions: >
  to in on at by for from with without during through under inside outside between after before because so when if

verbs: >
  absorb accept achieve acquire adapt add adjust admit adopt advise affect afford agree allow analyze announce annoy
  apologize appear apply appreciate argue arrange arrive ask assess assist assume attend attract avoid bake be beat
  become beg begin behave believe bend blow borrow break breathe breed bring build buy call carry catch celebrate
  chew choose climb collect come communicate compare compete complain concentrate condense confirm connect conserve
  consider construct consume contain continue contribute convert cook create cry decide defend deliver deny depend
  describe destroy detect determine develop die differ dig digest disappear discover discuss dissolve distribute
  divide do draw drink drive earn eat educate eliminate emit employ enable encourage enhance enjoy ensure enter
  establish evaluate evaporate evolve examine exist expand expect explain explore feed feel fetch fill find finish
  fix flee follow forget forgive gather generate get give go grab greet grow hang happen hate have heal hear hide
  hold hug identify ignore imagine improve inform inhibit insist install introduce invest invite involve join keep
  kill know laugh learn leave lend let lie listen lock look lose maintain make manage marry meet melt migrate move
  multiply notice obey observe obtain occur offer organize participate perform persuade pick play possess pour pray
  predict prefer prepare preserve pretend prevent produce promote protect prove provide pull punish push put quit
  raise reach read realize receive recognize recommend recover reduce reflect refuse regulate reject relax relieve
  rely remain remember remove replace reproduce require respond retain retire rotate run satisfy save say scare
  scream see seek sell send serve sew shrink shut sing sit socialize solve speak spend stay steal stimulate stir
  stop strengthen succeed suffer suggest surprise survive swim take talk teach tear tell thank think throw transmit
  treat try turn understand vary visit wait wake walk want warn wash watch weaken wear weigh win wipe write yell

adjectives: >
  able absent abundant accurate acidic afraid aggressive alive alone ancient angry annoying apparent appropriate
  artificial ashamed awake aware awesome awful awkward bad better big bigger bitter black bland blind bloody blue
  blunt bold boring brave brief bright brilliant brittle broad broken brown busy calm casual certain cheap clean
  clear clever cloudy clumsy cold colder common competent complex concave confident consistent convenient convex
  cool cozy crazy cruel curious cute damp dark dead deadly decent deep deliberate dense dependent desperate
  different difficult diligent dirty distant dizzy dormant dry dull dumb dusty eager early easy easygoing efficient
  elegant empty enormous enthusiastic equal essential evil exact excellent exciting extinct fake false familiar
  famous fancy fast faster fatal feeble fertile few fierce filthy fine firm fit flat foolish fragile frail free
  frequent fresh friendly frigid frozen frugal full funny furry fuzzy generous gentle glad gloomy good gray great
  greedy green grey grumpy guilty hairy handsome happy hard harder harsh healthy heavier heavy high higher hollow
  honest hostile hot hotter huge humble humid hungry icy idle ill illegal immature impatient impolite important
  inactive independent indifferent inferior innocent insane intact intelligent intense interesting irrelevant jolly
  keen lame large larger late lazy lean legal lengthy likely little lively lonely long longer loose loud lovely low
  lower loyal lucky lumpy mad massive mature messy mighty mild moderate modest moist muddy naive naked narrow nasty
  natural naughty neat neutral new nice noisy normal numb obedient odd old opaque open optimistic ordinary outgoing
  pale peculiar perfect permanent pessimistic petty pink plain pleasant polite poor popular pretty private proud
  prudent pure purple quick quiet rainy rapid rare rational raw ready real red reluctant remote resistant rich rigid
  ripe risky rotten rough round rude rusty sad safe salty sane scarce scary secure selfish severe shallow sharp
  shiny short shorter shy sick silent silky silly similar simple sincere skinny sleepy slender slim slippery sloppy
  slow slower sly small smaller smart smooth sneaky snowy sober soft softer sore sorry sour sparse special spicy
  stable stale steady steep sterile sticky stiff still strange strict strong stronger stubborn stupid sturdy subtle
  sudden sunny superior sure sweet swift tall tame tasty tender tense terrific thick thicker thin thinner thirsty
  tidy tight timid tiny tough toxic transparent tricky true typical ugly unable uncertain unclear unfair unhappy
  unique unlikely unsafe unsure unusual upset urgent vague vain vast violent vivid warm warmer wary weak weaker
  wealthy weary weird wet white wicked wide wild windy wise witty worse worthy wrong yellow young

degree: >
  very too quite more less really rather extremely fairly slightly somewhat not

subordinators: >
  that which who whom whose when where because if how what whether

# After a word that is a verb or a noun, these make it a verb.
object_openers: >
  a an the it them him her his their your my its some up out off down away back about more home

verbs_or_nouns: >
  act aid answer attack balance block boil burn care cause change charge check close control copy cost count cover
  cross cut damage dance decline decrease delay demand design display double dress drop end escape exercise
  experience face fail fall fear fight float flow fly focus force form freeze gain guess harm heat help hit hope
  hunt hurt increase influence jump kick kiss land lead lift like limit love lower measure mix need order paint pass
  pay place plan point practice present press process progress record release repair repeat report request rest
  result return ride rise roll rule rush search set shake shape share shift shop shout show sleep smell smile spread
  stand start step stick store study supply support taste test touch trade train transfer transport travel trust use
  wish work worry
