//! Reads what a Korean input method made of a tag as the keys that were pressed, on a two-set keyboard.

const INITIALS: &str = "R R S E E F A Q Q T T D W W C Z X V G";
const VOWELS: &str = "K O I O J P U P H HK HO HL Y N NJ NP NL B M ML L";
const FINALS: &str = " R R RT S SW SG E F FR FA FQ FT FX FV FG A Q QT T T D W C Z X V G";
const LONE_CONSONANTS: &str = "R R RT S SW SG E E F FR FA FQ FT FX FV FG A Q Q QT T T D W W C Z X V G";

pub fn is_syllable(letter: char) -> bool {
    ('가'..='힣').contains(&letter)
}

/// In capitals. Anything but Hangul stays.
pub fn keys_of(typed: &str) -> String {
    let mut keys = String::new();
    for letter in typed.chars() {
        let from = |first: char| letter as usize - first as usize;
        let mut press = |table: &str, at| keys += table.split(' ').nth(at).unwrap_or_default();
        match letter {
            'ㄱ'..='ㅎ' => press(LONE_CONSONANTS, from('ㄱ')),
            'ㅏ'..='ㅣ' => press(VOWELS, from('ㅏ')),
            '가'..='힣' => {
                press(INITIALS, from('가') / (21 * 28));
                press(VOWELS, from('가') / 28 % 21);
                press(FINALS, from('가') % 28);
            }
            _ => keys.push(letter.to_ascii_uppercase()),
        }
    }
    keys
}
