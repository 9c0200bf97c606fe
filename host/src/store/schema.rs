//! The database's format, versioned by `user_version`.

use anyhow::{Result, ensure};
use rusqlite::Connection;

/// Each takes the database to the next version. A released one is never edited.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql")];

/// Refuses a database from a later release, before anything is written to it.
pub fn check_version(db: &Connection) -> Result<usize> {
    let (found, known) = (version(db)?, MIGRATIONS.len());
    ensure!(
        found <= known,
        "the database is newer (format {found}) than Sluice {} reads (format {known}): upgrade Sluice",
        crate::VERSION
    );
    Ok(found)
}

pub fn migrate(db: &mut Connection) -> Result<()> {
    apply(db, MIGRATIONS)
}

fn apply(db: &mut Connection, migrations: &[&str]) -> Result<()> {
    let done = version(db)?;
    if done < migrations.len() {
        let transaction = db.transaction()?;
        for migration in &migrations[done..] {
            transaction.execute_batch(migration)?;
        }
        transaction.pragma_update(None, "user_version", migrations.len())?;
        transaction.commit()?;
    }
    Ok(())
}

fn version(db: &Connection) -> Result<usize> {
    Ok(db.pragma_query_value(None, "user_version", super::first)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_format_with_an_event() -> Connection {
        let mut db = Connection::open_in_memory().unwrap();
        apply(&mut db, &MIGRATIONS[..1]).unwrap();
        db.execute_batch("insert into event (id, at, source, sender, state) values (7, 1, 'local', 'dev', 'held')")
            .unwrap();
        db
    }

    fn sender(db: &Connection) -> String {
        db.query_row("select sender from event where id = 7", [], crate::store::first).unwrap()
    }

    #[test]
    fn later_migrations_run_once_and_keep_the_data() {
        let mut db = first_format_with_an_event();
        let later = [MIGRATIONS, &["alter table event add column extra text"]].concat();
        apply(&mut db, &later).unwrap();
        apply(&mut db, &later).unwrap();
        assert_eq!((version(&db).unwrap(), sender(&db)), (later.len(), "dev".into()));
        assert!(check_version(&db).is_err());
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let mut db = first_format_with_an_event();
        assert!(apply(&mut db, &[MIGRATIONS, &["delete from event", "not sql"]].concat()).is_err());
        assert_eq!((version(&db).unwrap(), sender(&db)), (1, "dev".into()));
    }
}
