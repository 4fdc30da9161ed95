//! What should be true of one skill, said as simply as it can be.

use std::collections::BTreeSet;

use crate::catalog::Status;

/// A version is the number in its one varying file.
pub type Version = u8;

/// Each line of state and each commit has a number of its own.
pub type Work = BTreeSet<usize>;

#[derive(Debug, Clone, Default)]
pub struct Model {
    /// What is in the skill's folder, which is set aside while it is disabled.
    pub disk: Option<Version>,
    pub work: Work,
    /// The latest last.
    pub trusted: Vec<Version>,
    pub is_expected: bool,
    pub is_in_second_root: bool,
    pub disabled: Option<DisabledBy>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DisabledBy {
    User,
    Role,
}

/// What a decision did to the disk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DiskChange {
    Nothing,
    /// It changed the content, and left this.
    Wrote(Option<Version>),
    /// It moved, disabled or enabled the folder as it was.
    Carried,
}

impl Model {
    pub fn status(&self) -> Option<Status> {
        match self.disk {
            _ if self.disabled.is_some() => Some(Status::Disabled),
            Some(version) if self.trusted.contains(&version) => Some(Status::Approved),
            Some(_) if self.trusted.is_empty() => Some(Status::New),
            Some(_) => Some(Status::Changed),
            None => (self.is_expected && !self.trusted.is_empty()).then_some(Status::Missing),
        }
    }

    pub fn approve(&mut self) -> DiskChange {
        match self.disk {
            Some(version) => _ = self.install(version),
            None => (self.trusted, self.is_expected) = (Vec::new(), false),
        }
        DiskChange::Nothing
    }

    pub fn install(&mut self, version: Version) -> DiskChange {
        self.trusted.retain(|other| *other != version);
        self.trusted.push(version);
        (self.disk, self.is_expected) = (Some(version), true);
        DiskChange::Wrote(self.disk)
    }

    pub fn reject(&mut self) -> DiskChange {
        if matches!(self.status(), Some(Status::Changed | Status::Missing)) {
            self.disk = self.trusted.last().copied();
        } else {
            let gone = self.disk.take();
            self.trusted.retain(|version| Some(*version) != gone);
            self.work.clear();
            self.is_expected = false;
        }
        DiskChange::Wrote(self.disk)
    }

    pub fn carry(&mut self, disabled: Option<DisabledBy>, changes_root: bool) -> DiskChange {
        self.disabled = disabled;
        self.is_in_second_root ^= changes_root;
        self.is_expected = !self.trusted.is_empty();
        DiskChange::Carried
    }

    /// `None` if undoing would cost later work. Otherwise all work done since stays.
    pub fn undone(&self, before: &Model, disk_change: DiskChange) -> Option<Model> {
        let mut model = Model {
            disk: self.disk,
            work: self.work.clone(),
            ..before.clone()
        };
        match disk_change {
            DiskChange::Wrote(left) if left != self.disk => return None,
            DiskChange::Wrote(None) if !self.work.is_empty() => return None,
            DiskChange::Wrote(None) => model = before.clone(),
            DiskChange::Wrote(Some(_)) => model.disk = before.disk,
            DiskChange::Nothing | DiskChange::Carried => {}
        }
        Some(model)
    }
}
