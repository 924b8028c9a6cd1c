//! A stand-in for a worker, for answers that a real one gives only by chance.

use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use prost::Message;
use tokio::{net::TcpListener, runtime::Runtime};
use tonic::Code;

pub enum Reply<R> {
    /// These responses, and then this status.
    Stream(Vec<R>, Code),
    RefuseStream,
    /// A GOAWAY that leaves out the request, as one does that crosses it on the wire.
    GoAway,
}

/// Serves until it is dropped.
pub struct Mock<Q> {
    pub address: SocketAddr,
    requests: Arc<Mutex<Vec<Q>>>,
    _runtime: Runtime,
}

impl<Q: Message + Default + Clone + 'static> Mock<Q> {
    /// `reply` gets the number of earlier requests, and the request.
    pub fn start<R: Message + 'static>(reply: fn(usize, &Q) -> Reply<R>) -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let requests = Arc::<Mutex<Vec<Q>>>::default();
        let seen = requests.clone();
        runtime.spawn(async move {
            loop {
                tokio::spawn(serve(listener.accept().await.unwrap().0, seen.clone(), reply));
            }
        });
        Self { address, requests, _runtime: runtime }
    }

    pub fn requests(&self) -> Vec<Q> {
        self.requests.lock().unwrap().clone()
    }
}

async fn serve<Q: Message + Default + 'static, R: Message + 'static>(
    socket: tokio::net::TcpStream,
    seen: Arc<Mutex<Vec<Q>>>,
    reply: fn(usize, &Q) -> Reply<R>,
) {
    let socket = socket.into_std().unwrap();
    let raw = Arc::new(socket.try_clone().unwrap());
    let mut connection = h2::server::handshake(tokio::net::TcpStream::from_std(socket).unwrap()).await.unwrap();
    while let Some(Ok((request, mut respond))) = connection.accept().await {
        let seen = seen.clone();
        let raw = raw.clone();
        tokio::spawn(async move {
            let mut body = request.into_body();
            let mut bytes = Vec::new();
            while let Some(Ok(data)) = body.data().await {
                body.flow_control().release_capacity(data.len()).unwrap();
                bytes.extend(data);
            }
            let request = Q::decode(&bytes[5..]).unwrap();
            let reply = {
                let mut seen = seen.lock().unwrap();
                seen.push(request);
                reply(seen.len() - 1, &seen[seen.len() - 1])
            };
            match reply {
                Reply::RefuseStream => respond.send_reset(h2::Reason::REFUSED_STREAM),
                Reply::GoAway => {
                    // The h2 crate would count this stream as begun, so the frame is written by hand.
                    let frame = [0, 0, 8, 7, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
                    std::io::Write::write_all(&mut &*raw, &frame).unwrap();
                    std::future::pending().await
                }
                Reply::Stream(responses, code) => {
                    let headers = http::Response::builder().header("content-type", "application/grpc").body(());
                    let mut stream = respond.send_response(headers.unwrap(), false).unwrap();
                    for response in responses.iter().map(R::encode_to_vec) {
                        let frame = [&[0][..], &(response.len() as u32).to_be_bytes(), &response].concat();
                        stream.send_data(Bytes::from(frame), false).unwrap();
                    }
                    let status = (http::HeaderName::from_static("grpc-status"), (code as i32).into());
                    stream.send_trailers([status].into_iter().collect()).unwrap();
                }
            }
        });
    }
}
