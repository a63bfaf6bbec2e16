//! The words by which a question asks about time, in the common languages.
//!
//! Each list has a line for each language or two, with commas between its phrases. Case and accents do not
//! matter. A campaign's `language` is ignored, since people often ask questions in another language.

/// Words for a session.
pub const SESSION: &str = "session,episode,game night,\
    sitzung,spielabend,spielsitzung,runde,folge,séance,partie,sesión,partida,sessione,sessão,sessie,\
    spelmöte,sessionen,spilgang,sesja,sesji,sesję,sezení,sessio,sessiossa,pelikerta,pelikerralla,\
    сессия,сессии,сессию,игре,сесія,сесії,セッション,세션";

pub const LAST: &str = "last,latest,previous,most recent,most recently,\
    letzte,letzten,letztes,letzter,vorige,vorigen,zuletzt,dernier,dernière,précédente,\
    último,última,pasada,anterior,passada,scorsa,precedente,laatste,laatst,\
    förra,senaste,senast,sidste,sidst,siste,sist,forrige,viime,viimeksi,edellisessä,\
    ostatni,ostatnia,ostatniej,ostatnio,poprzedniej,minulé,naposledy,\
    последний,последняя,последней,прошлый,прошлой,прошлая,востаннє,минулій,\
    前回,最後,最后,上次,上一次,지난,마지막";

pub const FIRST: &str = "first,erste,ersten,erstes,erster,zuerst,erstmals,premier,première,\
    primer,primera,primo,prima,primeiro,primeira,eerste,eerst,första,först,første,\
    ensimmäinen,ensimmäisen,ensimmäisessä,ensi,pierwszy,pierwsza,pierwszej,poprvé,první,\
    первый,первая,первой,впервые,вперше,最初,初めて,第一次,처음,첫";

/// These mean the last session only in a question that asks for nothing else.
pub const LAST_TIME: &str = "last time,last week,previously,recap,where were we,leave off,left off,\
    where did we stop,story so far,\
    letztes mal,letzten mal,zuletzt,wo waren wir,stehengeblieben,stehen geblieben,bisher geschah,\
    dernière fois,précédemment,où en étions nous,última vez,vez pasada,anteriormente,dónde nos quedamos,\
    ultima volta,volta scorsa,scorsa volta,dove eravamo,onde paramos,vorige keer,waar waren we,\
    förra gången,senast,sidst,sist,viimeksi,viime kerralla,ostatnio,ostatnim razem,minule,\
    прошлый раз,последний раз,мы остановились,минулого разу,前回,上次,上回,지난번";

/// Verbs of seeing and speaking to someone.
pub const SEE: &str = "see,saw,seen,talk,talked,speak,spoke,spoken,hear,heard,visit,visited,appear,appeared,\
    encounter,encountered,mention,mentioned,come up,came up,show up,showed up,run into,ran into,\
    gesehen,sahen,gesprochen,besucht,vu,vue,vus,parlé,vimos,visto,vista,hablamos,parlato,falamos,\
    gezien,zagen,såg,sett,näimme,nähtiin,widzieliśmy,widziano,viděli,видели,говорили,бачили,\
    見た,见到,看到,見到,봤";

/// Verbs of meeting. Without "last", they ask for the first time.
pub const MEET: &str = "meet,met,getroffen,trafen,begegnet,kennengelernt,rencontré,rencontrée,\
    conocimos,encontramos,incontrato,conosciuto,conhecemos,ontmoet,ontmoetten,träffade,mødte,møtte,\
    tapasimme,spotkaliśmy,poznaliśmy,potkali,встретили,встречали,встретились,познакомились,зустріли,\
    会った,出会,遇到,认识,만났";

/// Words that ask when, where or how.
pub const WHEN: &str = "when,where,how,which session,time we,wann,wo,wie,quand,où,comment,cuándo,dónde,cómo,\
    quando,dove,come,onde,wanneer,waar,hoe,när,hvornår,når,milloin,missä,kiedy,gdzie,jak,kdy,kde,\
    когда,где,как,коли,いつ,どこ,什么时候,何时,哪里,언제";

pub const STILL_OPEN: &str = "still open,left open,what is open,what open,loose end,loose ends,loose threads,\
    open threads,open questions,open quests,open plots,unresolved,unfinished,outstanding,unanswered,\
    left to do,still to do,still need to do,still have to do,\
    noch offen,offene fragen,offenen fragen,lose enden,offene fäden,unerledigt,ungeklärt,\
    en suspens,encore ouvert,questions ouvertes,reste à faire,\
    pendiente,pendientes,cabos sueltos,sigue abierto,sin resolver,in sospeso,ancora aperto,\
    em aberto,pendente,pontas soltas,nog open,losse eindjes,lösa trådar,fortfarande öppet,løse ender,\
    vielä auki,vielä kesken,nadal otwarte,jeszcze otwarte,otwarte wątki,niedokończone,nevyřešené,\
    ещё открыто,осталось открытым,открытые вопросы,нерешённым,не решено,незавершённые,\
    未解決,未解决,未完成,미해결";

/// Words that only frame a question, and are not what it is about.
pub const FRAMING: &str = "happen,happened,happens,go,went,end,ended,tell,remind,summary,summarise,summarize,\
    please,party,during,time,up,get,got,everything,anything,things,thread,threads,quest,quests,question,\
    questions,business,still,left,remains,now,play,played,number,no,very,\
    was,ist,sind,gibt,es,in,im,der,die,das,den,beim,zum,mal,wir,haben,passiert,geschah,geschehen,welche,noch,\
    que,qu,quoi,est,ce,qui,il,t,s,se,passé,la,le,les,l,lors,de,à,dans,pendant,nous,avons,reste,encore,fois,\
    pasó,ocurrió,sucedió,en,el,ha,pasado,queda,hay,está,sigue,vez,por,\
    cosa,che,è,successo,nella,nell,resta,rimasti,ancora,o,aconteceu,na,da,ainda,\
    wat,er,gebeurde,gebeurd,staat,vad,hände,är,hvad,hva,skete,skjedde,mitä,mikä,on,tapahtui,\
    co,się,stało,wydarzyło,działo,w,jest,stalo,v,\
    что,было,произошло,случилось,на,в,чём,осталось,що,сталося,було,\
    何,が,あった,ありました,起きた,起こった,の,は,で,に,か,あらすじ,第,回,发生,了,什么,还有,次,무슨,일,이,있었,에,나요";

/// From zero up.
pub const NUMBERS: &str = "zero,one,two,three,four,five,six,seven,eight,nine,ten,eleven,twelve";
/// From zero up. The place of "first" is left empty, because a campaign's first session may have any number.
pub const ORDINALS: &str =
    "zeroth,,second,third,fourth,fifth,sixth,seventh,eighth,ninth,tenth,eleventh,twelfth";
