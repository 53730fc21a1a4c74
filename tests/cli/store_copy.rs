//! Looking into a store. Only a copy is opened, so that recovering the real one is left to Plenum.

use std::{fs, path::Path};

use rusqlite::{Connection, types::Value};
use tempfile::TempDir;

pub struct StoreCopy {
    database: Connection,
    _folder: TempDir,
}

impl StoreCopy {
    /// No process may be writing to it.
    pub fn of(path: &Path) -> Self {
        let folder = TempDir::new().unwrap();
        for suffix in ["", "-wal", "-journal"] {
            let file = format!("{}{suffix}", path.display());
            if Path::new(&file).exists() {
                fs::write(folder.path().join(format!("db{suffix}")), fs::read(file).unwrap()).unwrap();
            }
        }
        Self { database: Connection::open(folder.path().join("db")).unwrap(), _folder: folder }
    }

    #[track_caller]
    pub fn rows(&self, sql: &str) -> Vec<Vec<Value>> {
        let mut statement = self.database.prepare(sql).unwrap();
        let columns = 0..statement.column_count();
        let rows = statement.query_map([], |row| columns.clone().map(|column| row.get(column)).collect());
        rows.unwrap().map(Result::unwrap).collect()
    }

    pub fn format(&self) -> u32 {
        self.database.query_one("PRAGMA user_version", [], |row| row.get(0)).unwrap()
    }

    #[track_caller]
    pub fn assert_sound(&self) {
        assert_eq!(self.rows("PRAGMA integrity_check"), [[Value::Text("ok".into())]]);
        assert_eq!(self.rows("PRAGMA foreign_key_check"), Vec::<Vec<Value>>::new());
    }
}
