//! Where the store is, and how it is used.

use std::path::PathBuf;
use std::str::FromStr;

/// Whether the store is read, and whether it is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CacheMode {
    /// Reuse valid entries; solve and store the rest.
    Use,
    /// Solve everything, and report each entry that differs before replacing it.
    Verify,
    /// Solve everything and overwrite.
    Refresh,
    /// Solve everything; never read or write.
    #[default]
    Off,
}

impl CacheMode {
    /// In the order in which messages list them.
    pub const ALL: [CacheMode; 4] = [Self::Use, Self::Verify, Self::Refresh, Self::Off];

    /// The word on the command line, which [`FromStr`] reads.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Use => "use",
            Self::Verify => "verify",
            Self::Refresh => "refresh",
            Self::Off => "off",
        }
    }
}

/// A word that names no [`CacheMode`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not one of use, verify, refresh and off")]
pub struct UnknownCacheMode(String);

impl FromStr for CacheMode {
    type Err = UnknownCacheMode;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let found = Self::ALL.into_iter().find(|mode| mode.as_str() == text.trim());
        found.ok_or_else(|| UnknownCacheMode(text.to_owned()))
    }
}

/// By default the mode is [`CacheMode::Off`], so no library user touches the disk unasked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheOptions {
    /// Whether entries are read and written.
    pub mode: CacheMode,
    /// `None` means `vera` in the user's cache directory.
    pub folder: Option<PathBuf>,
    /// Past this size on disk, the least recently used entries are dropped.
    pub max_bytes: u64,
}

impl CacheOptions {
    /// The environment variable that gives the mode.
    pub const MODE_VARIABLE: &str = "VERA_CACHE";
    /// The environment variable that gives the folder.
    pub const FOLDER_VARIABLE: &str = "VERA_CACHE_DIR";

    /// With the default limit on size.
    pub fn new(mode: CacheMode, folder: impl Into<PathBuf>) -> Self {
        Self { mode, folder: Some(folder.into()), ..Self::default() }
    }

    /// What the `vera` command uses: each argument, else its variable, else `use` in the user's
    /// cache directory. An empty variable counts as unset.
    pub fn or_environment(
        mode: Option<CacheMode>,
        folder: Option<PathBuf>,
    ) -> Result<Self, UnknownCacheMode> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        let mode = match (mode, variable(Self::MODE_VARIABLE)) {
            (Some(mode), _) => mode,
            (None, Some(text)) => text.to_string_lossy().parse()?,
            (None, None) => CacheMode::Use,
        };
        let folder = folder.or_else(|| variable(Self::FOLDER_VARIABLE).map(PathBuf::from));
        Ok(Self { mode, folder, ..Self::default() })
    }

    /// Absolute, because SQLite would take a relative path that starts with `file:` for a URI.
    pub(crate) fn resolved_folder(&self) -> Option<PathBuf> {
        let folder = self.folder.clone().or_else(|| Some(dirs::cache_dir()?.join("vera")))?;
        std::path::absolute(folder).ok()
    }
}

impl Default for CacheOptions {
    fn default() -> Self {
        Self { mode: CacheMode::Off, folder: None, max_bytes: 256 << 20 }
    }
}
