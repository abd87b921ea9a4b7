//! The rules, applied to a database's catalogue: which rows are a project's, and what is done with each column.

use std::sync::Arc;

use super::rules::{
    DERIVED, DOCUMENT, LAYER, LEFT_BEHIND, NUMBERED, Numbered, PROJECT, RULES, Rule, Treatment,
};
use crate::db::{Catalogue, Column, ColumnType, Connection, Pager, Table};
use crate::{Error, Result};

pub(super) const PASSAGES_PER_DOCUMENT: i64 = 4096;

/// A table comes after those that it refers to.
pub(super) struct Plan(pub Vec<Arc<TablePlan>>);

pub(super) struct TablePlan {
    pub rule: &'static Rule,
    pub table: Arc<Table>,
    /// By the column's place.
    pub treatments: Vec<(usize, Treatment)>,
}

impl Plan {
    pub async fn read(connection: &mut Connection) -> Result<Plan> {
        let dialect = connection.dialect();
        let mut tables = Vec::new();
        for table in Catalogue::read(connection, dialect).await?.tables {
            let name = table.name.as_str();
            match RULES.iter().find(|rule| rule.table == name) {
                Some(rule) => tables.push(Arc::new(TablePlan::new(rule, table)?)),
                None if DERIVED.contains(&name) || LEFT_BEHIND.contains(&name) => {}
                None => return Err(Error::storage(format!("archives have no rule for the table {name}"))),
            }
        }
        Ok(Plan(tables))
    }

    pub fn of(&self, table: &str) -> Result<&Arc<TablePlan>> {
        let found = self.0.iter().find(|plan| plan.rule.table == table);
        found.ok_or_else(|| Error::storage(format!("the table {table} is missing")))
    }

    /// SQL that holds for the project's rows of the table `t`. Scalar subqueries leave a planner no choice but to go
    /// by the key, so that no page sorts the whole table.
    pub fn belonging(&self, plan: &TablePlan, project: i64) -> Result<String> {
        Ok(match plan.rule.table {
            "account" => "1 = 1".into(),
            "service" => format!(
                "t.id IN (SELECT c.service FROM service_call c WHERE {} = {project})",
                self.project_of(LAYER, "c.layer")?
            ),
            _ => {
                let (owner, id) = plan.owner("t")?;
                format!("{} + 0 = {project}{}", self.project_of(owner, &id)?, plan.state_condition("t"))
            }
        })
    }

    fn project_of(&self, numbered: Numbered, id: &str) -> Result<String> {
        if numbered == PROJECT {
            return Ok(id.into());
        }
        let (Numbered { table, column, .. }, plan) = (numbered, self.of(numbered.table)?);
        let alias = format!("its_{table}");
        let (owner, owner_id) = plan.owner(&alias)?;
        let (project, state) = (self.project_of(owner, &owner_id)?, plan.state_condition(&alias));
        Ok(format!("(SELECT {project} FROM {table} {alias} WHERE {alias}.{column} = {id}{state})"))
    }
}

impl TablePlan {
    fn new(rule: &'static Rule, table: Arc<Table>) -> Result<TablePlan> {
        rule.columns.iter().try_for_each(|(name, _)| table.place_of(name).map(drop))?;
        let treated = |(at, column)| Some((at, treatment(rule, column)?));
        let treatments = table.columns.iter().enumerate().filter_map(treated).collect();
        Ok(TablePlan { rule, table, treatments })
    }

    /// What a row belongs to, and SQL for its id.
    pub fn owner(&self, alias: &str) -> Result<(Numbered, String)> {
        let (place, id) = (self.table.place_of(self.rule.owner)?, format!("{alias}.{}", self.rule.owner));
        match self.treatments.iter().find(|(at, _)| *at == place) {
            Some((_, Treatment::Id(numbered))) => Ok((*numbered, id)),
            Some((_, Treatment::PassageId)) => Ok((DOCUMENT, format!("{id} / {PASSAGES_PER_DOCUMENT}"))),
            _ => Err(Error::storage(format!("{id} is not an id"))),
        }
    }

    fn state_condition(&self, alias: &str) -> String {
        self.rule.state.map(|state| format!(" AND {alias}.state || '' = '{state}'")).unwrap_or_default()
    }

    /// The rows as an archive holds them.
    pub fn pager(&self, condition: String) -> Pager {
        let mut pager = Pager::new(&self.table, condition);
        for (at, treatment) in &self.treatments {
            if let Treatment::Fixed(sql) = treatment {
                pager.replace(*at, sql);
            }
        }
        pager
    }
}

fn treatment(rule: &Rule, column: &Column) -> Option<Treatment> {
    let name = column.name.as_str();
    if let Some((_, treatment)) = rule.columns.iter().find(|(named, _)| *named == name) {
        return Some(*treatment);
    }
    if rule.kept.is_some_and(|kept| !kept.contains(&name)) {
        return Some(Treatment::Fixed(match column.holds {
            _ if column.is_optional => "NULL",
            ColumnType::Integer => "0",
            ColumnType::Text | ColumnType::Bytes => "''",
        }));
    }
    if column.holds != ColumnType::Integer {
        return None;
    }
    let is_meant = |numbered: &Numbered| {
        (numbered.table, numbered.column) == (rule.table, name)
            || numbered.table == column.refers_to.as_deref().unwrap_or(name)
    };
    let id = NUMBERED.into_iter().find(is_meant).map(Treatment::Id);
    id.or(["start_at", "end_at"].contains(&name).then_some(Treatment::Place))
}
