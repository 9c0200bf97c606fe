//! rmcp's transport: stdin as it reads it, and [`Output`] for what it writes.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ConstString, DiscoverRequestMethod, ErrorData, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncWrite, Stdin};
use tokio_util::sync::CancellationToken;

use super::output::Output;

pub struct Stdio {
    inner: AsyncRwTransport<RoleServer, Stdin, Output>,
    output: Output,
    stdin_ended: CancellationToken,
}

impl Stdio {
    pub fn new(output: Output, stdin_ended: CancellationToken) -> Self {
        Self { inner: AsyncRwTransport::new(tokio::io::stdin(), output.clone()), output, stdin_ended }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.message(&message);
        std::future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match self.inner.receive().await {
                // A server that answers this probe is not registered as a channel, and rmcp's own
                // refusal has a code that some clients take as final.
                Some(ClientJsonRpcMessage::Request(probe))
                    if probe.request.method() == DiscoverRequestMethod::VALUE =>
                {
                    let older_server = ErrorData::method_not_found::<DiscoverRequestMethod>();
                    self.output.message(&ServerJsonRpcMessage::error(older_server, Some(probe.id)));
                }
                Some(message) => return Some(message),
                None => {
                    self.stdin_ended.cancel();
                    return None;
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// For rmcp's answers to lines that do not parse. It writes whole lines, and all is taken at once.
impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, lines: &[u8]) -> Poll<io::Result<usize>> {
        self.raw(lines.into());
        Poll::Ready(Ok(lines.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
