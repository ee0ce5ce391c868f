//! turmoil, whose network and clock are simulated.

use std::net::Ipv4Addr;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{Instant, sleep};
use turmoil::net::{TcpListener, TcpStream};

#[test]
fn hosts_exchange_data_in_simulated_time() -> turmoil::Result {
    let mut simulation = turmoil::Builder::new().build();
    simulation.host("server", || async {
        let listener = TcpListener::bind((Ipv4Addr::UNSPECIFIED, 80)).await?;
        loop {
            let (mut stream, _) = listener.accept().await?;
            let number = stream.read_u32().await?;
            sleep(Duration::from_secs(2)).await;
            stream.write_u32(number * 2).await?;
        }
    });
    simulation.client("client", async {
        let start = Instant::now();
        let mut stream = TcpStream::connect(("server", 80)).await?;
        stream.write_u32(21).await?;
        assert_eq!(stream.read_u32().await?, 42);
        assert_eq!(start.elapsed().as_secs(), 2);
        Ok(())
    });
    simulation.run()
}
