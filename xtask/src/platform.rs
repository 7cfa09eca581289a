//! The platforms that the addon is built for.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, bail};

pub const WASM: &str = "wasm32-unknown-emscripten";
pub const MINGW: &str = "x86_64-pc-windows-gnu";

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Platform {
    /// x86-64, with glibc 2.28 or later.
    Linux,
    LinuxArm64,
    /// x86-64. Other systems build it with MinGW.
    Windows,
    /// Only Windows builds it.
    WindowsArm64,
    /// One library for Apple silicon and Intel.
    Macos,
    /// arm64. It needs the NDK, in ANDROID_NDK_HOME.
    Android,
    /// For emulators and Chromebooks.
    #[value(name = "android-x86_64")]
    AndroidX86_64,
    /// Only macOS builds it.
    Ios,
    /// Without threads.
    Web,
}

impl Platform {
    pub fn host() -> Result<Self> {
        Ok(match (OS, ARCH) {
            ("linux", "x86_64") => Self::Linux,
            ("linux", "aarch64") => Self::LinuxArm64,
            ("windows", "x86_64") => Self::Windows,
            ("windows", "aarch64") => Self::WindowsArm64,
            ("macos", _) => Self::Macos,
            _ => bail!("throng.gdextension names no library for {OS} on {ARCH}"),
        })
    }

    /// Rust's names for it. Their libraries are joined into one.
    pub fn triples(self) -> &'static [&'static str] {
        match self {
            Self::Linux => &["x86_64-unknown-linux-gnu"],
            Self::LinuxArm64 => &["aarch64-unknown-linux-gnu"],
            Self::Windows if cfg!(windows) => &["x86_64-pc-windows-msvc"],
            Self::Windows => &[MINGW],
            Self::WindowsArm64 => &["aarch64-pc-windows-msvc"],
            Self::Macos => &["aarch64-apple-darwin", "x86_64-apple-darwin"],
            Self::Android => &["aarch64-linux-android"],
            Self::AndroidX86_64 => &["x86_64-linux-android"],
            Self::Ios => &["aarch64-apple-ios"],
            Self::Web => &[WASM],
        }
    }

    /// What cargo calls the library.
    pub fn built_name(self) -> &'static str {
        match self {
            Self::Linux | Self::LinuxArm64 | Self::Android | Self::AndroidX86_64 => "libthrong_godot.so",
            Self::Windows | Self::WindowsArm64 => "throng_godot.dll",
            Self::Macos | Self::Ios => "libthrong_godot.dylib",
            Self::Web => "throng_godot.wasm",
        }
    }

    /// What throng.gdextension calls it.
    pub fn shipped_name(self) -> &'static str {
        match self {
            Self::Linux => "libthrong.linux.x86_64.so",
            Self::LinuxArm64 => "libthrong.linux.aarch64.so",
            Self::Windows => "throng.windows.x86_64.dll",
            Self::WindowsArm64 => "throng.windows.aarch64.dll",
            Self::Macos => "libthrong.macos.universal.dylib",
            Self::Android => "libthrong.android.aarch64.so",
            Self::AndroidX86_64 => "libthrong.android.x86_64.so",
            Self::Ios => "libthrong.ios.aarch64.dylib",
            Self::Web => "throng.web.wasm32.wasm",
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::ValueEnum;

    use super::*;

    #[test]
    fn the_manifest_names_each_platforms_library_and_no_other() {
        let manifest = include_str!("../../godot/addons/throng/throng.gdextension");
        let named = BTreeSet::from_iter(manifest.split('"').filter_map(|text| text.strip_prefix("bin/")));
        assert_eq!(named, Platform::value_variants().iter().map(|platform| platform.shipped_name()).collect());
    }
}
