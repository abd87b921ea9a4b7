mod files;
mod finding;
mod reading;

use super::*;
use crate::{Entity, Hit, Lookup, Matching, NameQuery, Source};

const TABLE: &str = "\
id,label,aliases,description,type,language,popularity
Q1,James Hetfield,Papa Het,singer of Metallica,human,en,60
Q2,Manchester United F.C.,Man Utd|Manchester United,football club,club,en,150
Q3,Manchester,,city in England,city,en,140
Q3,Μάντσεστερ,,πόλη της Αγγλίας,,el,
Q4,Αλέξης Τσίπρας,Τσίπρας,Έλληνας πολιτικός,human,el,70
Q5,Αθήνα,,πρωτεύουσα,city,,200
Q6,George W. Bush,Bush,president,human,en,180
Q7,Kate Bush,Bush,singer,human,en,70
Q8,Bush,,,disambiguation,en,900
Q9,서울특별시,서울,,city,ko,100
Q10,北京大学,,,university,zh,50
Q11,Málaga,,ciudad,city,es,90
Q12,Mercury (planet),,,planet,en,10
Q13,The Rolling Stones,,,band,en,10
Q14,Universidad Autónoma,,,university,,10
Q15,Manaus,,,city,en,20
";

fn inputs_in(folder: &Path, files: &[(&str, &[u8])]) -> Vec<Input> {
    let input = |(name, content): &(&str, &[u8])| {
        std::fs::write(folder.join(name), content).unwrap();
        Input { name: name.to_string(), path: folder.join(name) }
    };
    files.iter().map(input).collect()
}

/// The file's bytes, and the report.
fn built(files: &[(&str, &[u8])], options: &BuildOptions) -> io::Result<(Vec<u8>, BuildReport)> {
    let folder = tempfile::tempdir()?;
    let out = folder.path().join("out.kb");
    let report = build(&inputs_in(folder.path(), files), options, &out, &mut |_| true)?;
    Ok((std::fs::read(out)?, report))
}

fn opened(bytes: &[u8]) -> io::Result<KnowledgeBase> {
    let mut file = tempfile::tempfile()?;
    io::Write::write_all(&mut file, bytes)?;
    KnowledgeBase::of_file(&file, "test")
}

fn base_of(files: &[(&str, &[u8])]) -> KnowledgeBase {
    opened(&built(files, &BuildOptions::default()).unwrap().0).unwrap()
}

fn find(base: &KnowledgeBase, name: &str, matching: Matching, language: Option<&str>) -> Vec<Hit> {
    base.find(&NameQuery { name, matching, language, limit: 10 }).unwrap()
}

fn names_for(base: &KnowledgeBase, name: &str, matching: Matching) -> Vec<String> {
    find(base, name, matching, None).iter().map(|hit| hit.entity.name.clone()).collect()
}

fn look_up(base: &KnowledgeBase, link: &str) -> Lookup {
    base.look_up(&ids::resolve(link).unwrap(), None).unwrap()
}

fn entity(base: &KnowledgeBase, link: &str) -> Entity {
    match look_up(base, link) {
        Lookup::Found(entity) => Entity::clone(&entity),
        other => panic!("{link} is {other:?}"),
    }
}
