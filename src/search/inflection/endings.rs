//! The endings that names take, by language.
//!
//! Each line is the ending of a name's dictionary form, a colon, and the endings that replace it. `а: ы е`
//! says that Варвары and Варваре are forms of Варвара. Accents are dropped when the lines are read.

const GENITIVE_S: &str = ": s";

const GERMAN: &str = "
    : s
    e: ens";

const RUSSIAN: &str = "
    : а у ом е ем ым ы ов ам ами ах
    а: ы и е у ой ей ою ам ами ах
    я: и е ю ей ям ями ях
    ь: я ю ем е и ью ей
    й: я ю ем е
    о: а у ом е
    е: я ю ем
    ы: ов ам ами ах
    и: ов ей ам ами ах
    ый: ого ому ым ом
    ой: ого ому ым им ом
    ий: ого ому им ом его ему ем
    ая: ой ую ей
    яя: ей юю
    ое: ого ому ым им ом
    ые: ых ым ыми
    ие: их им ими
    ел: ла лу лом ле
    ев: ьва ьву ьвом ьве
    ец: ца цу цом цем це
    ок: ка ку ком ке";

const UKRAINIAN: &str = "
    : а у ом ові еві ем е і им ів ам ами ах
    а: и і у ою ею о ам ами ах
    я: і ю ею є е
    ь: я ю ем еві і
    й: я ю єм єві ї
    о: а у ом ові е і
    ка: ці
    га: зі
    ха: сі
    ий: ого ому им ім
    а: ої ій
    ів: ова ову овом ові
    ець: ця цю цем цеві
    ок: ка ку ком";

const POLISH: &str = "
    : a u owi em iem ie e y ów om ami ach
    a: y i ie e ę ą o u ej
    o: a u owi em iem ie
    y: ego emu ym
    i: ego emu im
    ka: ce
    ga: dze
    ra: rze
    ta: cie
    da: dzie
    cha: sze
    r: rze
    t: cie
    d: dzie
    ek: ka ku kowi kiem
    eł: ła łowi łem le
    iec: ca cu cowi cem";

const CZECH_AND_SLOVAK: &str = "
    : a e u i ovi em om ův ova ovo ovu ovy ově ou ho mu
    a: y u o ou ě e i ovi ej in ina ino inu iny
    e: i í
    o: a u em om ovi
    ý: ého ému ém ým
    á: é ou ej
    í: ího ímu ím
    ka: ce
    ra: ře
    ha: ze
    ga: ze
    ek: ka ku kovi kem
    el: la le lovi lem
    ec: ce ci covi cem";

const SOUTH_SLAVIC: &str = "
    : a u e om em ov ova ovo ovu ev eva а у е ом ем ов ова ев
    a: e i u o om in ina ino inu
    o: a u om em ov ova
    e: a u om em
    ar: ra ru rom re
    ka: ci
    а: е и у о ом ин ина
    о: а у ом ем ов";

const FINNISH: &str = "
    : n a ta t na ksi ssa sta lla lta lle kin kaan han hin seen
    : in ia ina iksi issa ista illa ilta ille iin
    a: aan
    e: een eeseen eessa eesta eella eelta eelle etta
    i: iin en ea eksi essa esta ella elta elle een
    o: oon
    u: uun
    y: yyn
    nen: sen sta sena seksi sessa sesta sella selta selle seen
    s: ksen sta ksena ksessa ksesta ksella kselta kselle kseen";
/// Before these endings a consonant takes its weak grade, as in Pekka and Pekan.
const FINNISH_WEAK_ENDINGS: &str = "n ksi ssa sta lla lta lle";
const FINNISH_GRADES: &str = "kk:k pp:p tt:t nt:nn lt:ll rt:rr mp:mm nk:ng ht:hd t:d p:v";

const ESTONIAN: &str = "
    : t d le l lt s st sse ga ta ks ni na
    : i it ile il ilt is ist isse iga ita iks u ule ul ult us ust uga a ale al alt as ast aga";

/// The lines for single letters are `-val`, whose v becomes the name's last consonant.
const HUNGARIAN: &str = "
    : t at et ot nak nek val vel ban ben ba be ból ből ra re ról ről n on en nál nél hoz hez tól től
    : ig ért ként é ék éknál ékhoz
    b: bbal bbel
    d: ddal ddel
    f: ffal ffel
    g: ggal ggel
    k: kkal kkel
    l: llal llel
    m: mmal mmel
    n: nnal nnel
    p: ppal ppel
    r: rral rrel
    s: ssal ssel
    t: ttal ttel
    z: zzal zzel";

/// A name's endings follow an apostrophe, which ends the word anyway. These are for triggers, and for
/// writers who leave the apostrophe out.
const TURKISH: &str = "
    : i u e a yi yu ye ya in un nin nun de da te ta den dan ten tan le la yle yla si su ne na nde nda nden ndan
    k: ği ğu ğe ğa ğin ğun
    p: bi bu be ba bin bun";

const GREEK: &str = "
    ος: ου ο ον ε
    ας: α
    ης: η
    α: ας
    η: ης
    ο: ου";

const LITHUANIAN_AND_LATVIAN: &str = "
    as: o ui ą u e ai
    is: io iui į iu yje i a im
    us: aus ui ų umi au
    a: os ai ą oje as u
    ė: ės ei ę ėje
    s: a am u";

const ROMANIAN: &str = "
    : ul ului lui
    a: ei ii";

const ICELANDIC: &str = "
    : s i ar u
    ur: i s ar
    a: u
    i: a";

/// The lines for a `language` setting.
pub fn lines_for(language: &str) -> String {
    let lines = match language {
        "german" => GERMAN,
        "danish" | "dutch" | "norwegian" | "swedish" => GENITIVE_S,
        "russian" => RUSSIAN,
        "ukrainian" | "belarusian" => UKRAINIAN,
        "polish" => POLISH,
        "czech" | "slovak" => CZECH_AND_SLOVAK,
        "bosnian" | "croatian" | "serbian" | "slovene" | "slovenian" => SOUTH_SLAVIC,
        "finnish" => return format!("{FINNISH}\n{}", finnish_gradation()),
        "estonian" => ESTONIAN,
        "hungarian" => HUNGARIAN,
        "azerbaijani" | "turkish" => TURKISH,
        "greek" => GREEK,
        "latvian" | "lithuanian" => LITHUANIAN_AND_LATVIAN,
        "romanian" => ROMANIAN,
        "icelandic" => ICELANDIC,
        _ => "",
    };
    lines.to_owned()
}

/// A line such as `kka: kan kalle` for each pair of grades and each vowel.
fn finnish_gradation() -> String {
    let mut lines = String::new();
    for (strong, weak) in FINNISH_GRADES.split(' ').filter_map(|pair| pair.split_once(':')) {
        for vowel in "aeiouy".chars() {
            lines += &format!("\n{strong}{vowel}:");
            lines.extend(FINNISH_WEAK_ENDINGS.split(' ').map(|ending| format!(" {weak}{vowel}{ending}")));
        }
    }
    lines
}

/// Endings that only count inside a name of several words, as in "dem Roten Drachen". On one word they
/// would make Anne a form of Ann.
pub fn phrase_lines_for(language: &str) -> &'static str {
    if language == "german" { ": es e n en\ne: en er em es\ner: e en em\nes: e en em" } else { "" }
}
