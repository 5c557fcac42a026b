//! Where results go: standard output, or a file that appears whole or not at all.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use arcwise::Result;
use arcwise::corpus::Output;

use crate::input::{io_error, is_standard};

/// Writes to standard output and flushes. Unlike `print!`, it does not panic on a closed pipe.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    let written = stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush());
    written.map_err(|cause| io_error("<stdout>".as_ref(), cause))
}

/// The file that `-o` names, or else standard output.
pub struct Destination(Option<Output>);

impl Destination {
    pub fn open(path: Option<&Path>) -> Result<Self> {
        Ok(Self(path.filter(|path| !is_standard(path)).map(Output::create).transpose()?))
    }

    pub fn is_terminal(&self) -> bool {
        self.0.is_none() && std::io::stdout().is_terminal()
    }

    /// Writes and flushes, so write in large pieces.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        match &mut self.0 {
            Some(file) => file.write(bytes.as_ref()),
            None => print(bytes),
        }
    }

    /// Puts a file in its place. Without this call, an existing one is left as it was.
    pub fn finish(self) -> Result<()> {
        self.0.map_or(Ok(()), Output::finish)
    }
}

/// Starts the file for a model, before training. It must be writable.
pub fn model_file(path: &Path) -> anyhow::Result<Output> {
    if is_standard(path) {
        return Err(crate::Usage("a model needs a file's name, not `-o -`".into()).into());
    }
    Ok(Output::uncompressed(path)?)
}

/// Refuses an output that is one of the `inputs`.
pub fn protect<'a>(
    output: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> anyhow::Result<()> {
    let Some(output) = output.filter(|path| !is_standard(path)) else { return Ok(()) };
    let Ok(target) = output.canonicalize() else { return Ok(()) };
    let is_target = |input: &PathBuf| {
        let input = if is_standard(input) { Path::new("/dev/stdin") } else { input };
        input.canonicalize().is_ok_and(|input| input == target && input.is_file())
    };
    anyhow::ensure!(
        !inputs.into_iter().any(is_target),
        "{}: this is an input, and the output would overwrite it; name another file",
        output.display()
    );
    Ok(())
}
