"""Common given names, as `plain` gives them. Most that are also common surnames are left out."""

from pll_core.readers.captions.vocabulary import word_set

MENS_NAMES = word_set(
    """aaron abdul abraham adam adolf adrian ahmad ahmed al alan albert alberto alejandro alexander
    alexei alf alfred alfredo amos anders andre andreas andres andrew andy anthony anton antonio
    archibald archie arthur augustus barry ben benjamin bernard bert bertram bill billy bob bobby
    boris brandon brendan brian bruce bryan caleb carl carlos cecil charles charley chester
    christopher clarence claude clifford clyde colin cornelius cyril dan daniel danny darren dave
    david dennis derek dick diego dieter dmitri dominic donald doug duncan dwight ed eddie edgar
    edmund eduardo edward edwin elias elijah elmer emil enrique eric erik ernest ernst ethan eugene
    ezra federico felix ferdinand fernando francesco francisco francois frank franz fred freddie
    frederic frederick friedrich fritz gabriel gary geoff geoffrey georg george georges gerald
    gerard gerhard giovanni giuseppe greg gregory gunnar gustav hans harold harry hassan hector
    heinrich helmut henri henry herbert herman hermann hiram hiroshi horace hubert hugh hugo ian
    ibrahim igor isaac ivan jack jacob jacques jake james jason javier jeff jeffrey jeremy jerome
    jerry jim jimmy joao joe joel joey johan johann johannes john johnny jonathan jorge jose josef
    joseph josh joshua josiah juan julian julio julius jurgen justin karl keith ken kenji kenneth
    kevin klaus kurt larry lars leo leon leonard leopold liam lionel louis luca lucas ludwig luigi
    luis luke malcolm manuel marc marcel marco marcus mario mark martin marvin matt matthew maurice
    melvin michael miguel mike mikhail mohamed mohammed muhammad mustafa nathan nathaniel neil
    nicholas nick nicolas nigel nikolai nils noah olaf oliver omar oscar otto pablo paolo patrick
    paul pedro percy pete peter phil philip philippe phillip pierre pieter piotr rafael rahul raj
    ralph ramon raul ray raymond reg reginald ricardo richard rick rob robert roberto rodney roger
    roland rolf ron ronald roy rudolf rudolph rudy rupert samuel sean sebastian sergei sergio seth
    sid silas simon stan stanley stefan stephen steve steven sven ted theodore thomas tim timmy
    timothy tobias todd tom tommy tony trevor vernon victor vincent vladimir walter wilbur wilfred
    wilhelm will willem william willie wolfgang yusuf zachary"""
)
WOMENS_NAMES = word_set(
    """abigail ada adelaide adele agatha agnes aisha alexandra alice alicia alison alma amanda
    amelia amina amy ana angela angelica anita ann anna anne annette annie antonia astrid audrey
    barbara beatrice becky bella bernice bertha beryl bessie beth betsy betty birgit blanche bonnie
    brenda bridget brigitte camille carla carmen carol caroline carolyn carrie catherine cathy
    cecilia celia charlotte cheryl chloe christina christine cindy claire clara clare claudia
    colette connie constance cora cynthia daphne debbie deborah debra denise diana diane dolores
    donna dora doris dorothy edith edna eileen elaine eleanor elena elisabeth eliza elizabeth ella
    ellen ellie elsa elsie emilia emily emma enid erica erin esther ethel eunice eva evelyn fanny
    fatima fiona flora florence frances francesca francoise freda frieda gabriela gail gertrude
    gillian gina giulia gladys gloria grace greta gwen hanna hannah harriet hattie heidi helen
    helena helene helga henrietta hilda ida ilse ines ingrid irene irina irma isabel isabella
    isabelle jacqueline jane janet janice jeanne jennie jennifer jenny jessica jessie jill joan
    joanna joanne johanna josephine joyce juanita judith judy julia julie juliet karen karin kate
    katharine katherine kathleen kathryn kathy katie katy kayla kirsten kristin laura lauren leah
    lena lillian linda lisa liz lizzie lois lorraine louisa louise lucia lucille lucy luisa lydia
    mabel madeleine maggie marcia margaret margarita margot marguerite maria marian marianne marie
    marilyn marjorie marta martha mary matilda maud maude maureen megan melanie melissa mia michelle
    mildred millie minnie miriam molly monica muriel nadia nancy naomi natalia natalie natasha nell
    nellie nicole nina nora norma olga olivia pamela patricia paula pauline peggy penelope phoebe
    phyllis polly priscilla priya rachel rebecca renee rita roberta rosa rosalind rose rosemary
    rosie ruth sabine sadie sally samantha sandra sara sarah sharon sheila shirley silvia sofia
    sonia sophia sophie stella stephanie sue susan susanna susie suzanne sybil sylvia sylvie tatiana
    teresa thelma theresa tina tracy ursula valerie vanessa vera veronica vicky violet virginia
    wanda wendy wilhelmina winifred yvonne zoe"""
)
GIVEN_NAMES = MENS_NAMES | WOMENS_NAMES | word_set("alex ali andrea charlie chris jan jean pat sam")
# The name that a familiar or shortened one usually stands for.
_PAIRS = word_set(
    """alex:alexander andy:andrew tony:anthony barb:barbara ben:benjamin benj:benjamin
    cathy:catherine charlie:charles chas:charles chuck:charles chris:christopher dan:daniel
    danny:daniel dave:david debbie:deborah don:donald dot:dorothy ed:edward eddie:edward ted:edward
    edw:edward liz:elizabeth beth:elizabeth betty:elizabeth betsy:elizabeth fred:frederick
    freddie:frederick geo:george jerry:gerald greg:gregory harry:henry hank:henry jim:james
    jimmy:james jas:james jeff:jeffrey jenny:jennifer jack:john johnny:john jno:john joe:joseph
    kate:katherine kathy:katherine katie:katherine ken:kenneth larry:lawrence peggy:margaret
    maggie:margaret matt:matthew mike:michael nick:nicholas pat:patricia pete:peter phil:philip
    ray:raymond becky:rebecca dick:richard rick:richard bob:robert bobby:robert rob:robert
    robt:robert ron:ronald rudy:rudolph sam:samuel saml:samuel steve:stephen sue:susan tom:thomas
    tommy:thomas thos:thomas tim:timothy bill:william billy:william will:william wm:william"""
)
FULL_FORMS = dict(pair.split(":") for pair in _PAIRS)
