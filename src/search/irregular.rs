//! Maps irregular English verbs and plurals to their base form, which a stemmer cannot do. Notes say
//! "she gave", and a question asks "what did she give?".

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// Each comma-separated group is a base form and then its irregular forms.
const FORMS: &str = "arise arose arisen,awake awoke,become became,begin began begun,bend bent,bind bound,\
    bite bitten,bleed bled,blow blew blown,break broke broken,bring brought,build built,burn burnt,\
    buy bought,catch caught,choose chose chosen,cling clung,come came,creep crept,deal dealt,dig dug,\
    draw drew drawn,dream dreamt,drink drank drunk,drive drove driven,dwell dwelt,eat ate eaten,\
    fall fell fallen,feed fed,feel felt,fight fought,find found,flee fled,fling flung,fly flew flown,\
    forbid forbade forbidden,forget forgot forgotten,forgive forgave forgiven,freeze froze frozen,\
    get got gotten,give gave given,go went gone goes,grow grew grown,hang hung,hear heard,hide hid hidden,\
    hold held,keep kept,kneel knelt,know knew known,lay laid,lead led,leap leapt,learn learnt,leave left,\
    lend lent,light lit,lose lost,make made,mean meant,meet met,pay paid,ride rode ridden,ring rang rung,\
    rise risen,run ran,say said,see saw seen,seek sought,sell sold,send sent,shake shook shaken,\
    shine shone,shoot shot,sing sang sung,sink sank sunk,sit sat,slay slew slain,sleep slept,\
    speak spoke spoken,spend spent,spin spun,spring sprang sprung,stand stood,steal stole stolen,\
    stick stuck,sting stung,strike struck,swear swore sworn,sweep swept,swim swam swum,swing swung,\
    take took taken,teach taught,tear tore torn,tell told,think thought,throw threw thrown,\
    understand understood,wake woke woken,wear wore worn,weave wove woven,weep wept,win won,\
    write wrote written,child children,foot feet,goose geese,knife knives,man men,mouse mice,ox oxen,\
    thief thieves,tooth teeth,wife wives,wolf wolves,woman women,dwarf dwarves,elf elves";

/// Returns `give` for `gave`. A word that is not irregular is returned as it is.
pub fn base_form(word: &str) -> &str {
    static BASES: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        let groups = FORMS.split(',').filter_map(|group| group.split_once(' '));
        groups.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
    });
    BASES.get(word).copied().unwrap_or(word)
}
