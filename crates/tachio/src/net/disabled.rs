//! Without the `net` feature, this module has only the [`ToSocketAddrs`] bound, which libraries name in
//! their signatures whether or not they enable sockets.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};

/// A socket address, or a host and port that can be resolved to socket addresses.
///
/// The trait is sealed. It has the same implementations with and without the `net` feature.
pub trait ToSocketAddrs: sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! impl_to_socket_addrs {
    ($($type:ty),+) => {
        $(
            impl ToSocketAddrs for $type {}
            impl sealed::Sealed for $type {}
        )+
    };
}

impl_to_socket_addrs!(SocketAddr, SocketAddrV4, SocketAddrV6, &[SocketAddr]);
impl_to_socket_addrs!((IpAddr, u16), (Ipv4Addr, u16), (Ipv6Addr, u16));
impl_to_socket_addrs!(str, String, (&str, u16), (String, u16));

impl<T: ToSocketAddrs + ?Sized> ToSocketAddrs for &T {}
impl<T: ToSocketAddrs + ?Sized> sealed::Sealed for &T {}
