//! Escapes what is invisible in the server's messages, as in all other JSON: a client may log them
//! to a terminal.

use std::collections::VecDeque;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::AsyncWrite;

use crate::report::json::escape_invisible;

pub struct Escaping<W> {
    inner: W,
    /// Held until the flush that ends a message, since a write may end inside a character.
    written: Vec<u8>,
    escaped: VecDeque<u8>,
}

impl<W> Escaping<W> {
    pub fn new(inner: W) -> Self {
        Escaping {
            inner,
            written: Vec::new(),
            escaped: VecDeque::new(),
        }
    }
}

impl<W: AsyncWrite + Unpin> AsyncWrite for Escaping<W> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        _: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.written.extend_from_slice(bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        let Escaping {
            inner,
            written,
            escaped,
        } = self.get_mut();
        let messages = escape_invisible(&String::from_utf8_lossy(&std::mem::take(written)));
        escaped.extend(messages.bytes());
        while !escaped.is_empty() {
            match ready!(Pin::new(&mut *inner).poll_write(context, escaped.make_contiguous()))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                count => drop(escaped.drain(..count)),
            }
        }
        Pin::new(inner).poll_flush(context)
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
