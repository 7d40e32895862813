//! Keeps links that others wrote away from this machine and its network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use reqwest::Url;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};

#[derive(Debug, thiserror::Error)]
#[error(
    "the link leads to a private address, which is reached only if you name it yourself or give \
     --allow-private-links"
)]
pub(super) struct Private;

/// The client connects to what this returns, so a name cannot change between check and use.
pub(super) struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if !found.iter().all(|address| is_public(address.ip())) {
                return Err(Private.into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

/// The address that a link spells out, for which no resolver is asked. `Url` has already turned
/// forms such as `0x7f.1` into the usual one.
pub(super) fn literal(url: &Url) -> Option<IpAddr> {
    url.host_str()?.trim_matches(['[', ']']).parse().ok()
}

/// By IANA's registries of special-purpose addresses.
pub(super) fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_reserved = matches!(
        address.octets(),
        [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
    );
    !(is_reserved
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses stand for the IPv4 address inside them.
        [0, 0, 0, 0, 0, 0xFFFF, high, low]
        | [0x64, 0xFF9B, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => is_public_v4((u32::from(high) << 16 | u32::from(low)).into()),
        [0x2001, 0..0x200 | 0xDB8, ..] => false,
        [first, ..] => (0x2000..0x3FFF).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::{Url, is_public, literal};

    fn is_allowed(host: &str) -> bool {
        is_public(literal(&Url::parse(&format!("http://{host}/")).unwrap()).unwrap())
    }

    #[test]
    fn every_spelling_of_a_private_address_is_known() {
        let private = "127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 127.0.0.1. 0 0.1.2.3 10.1.2.3 \
            172.16.0.1 172.31.255.255 192.168.0.1 169.254.1.1 100.64.0.1 100.127.0.1 192.0.0.8 \
            198.18.0.1 224.0.0.1 255.255.255.255 [::] [::1] [::10.0.0.1] [::ffff:127.0.0.1] \
            [::ffff:a9fe:101] [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:c0a8:1::] [2001::1] \
            [fe80::1] [fec0::1] [fd00::1] [ff02::1] name@10.0.0.1";
        for host in private.split(' ') {
            assert!(!is_allowed(host), "{host}");
        }
        let public = "11.0.0.1 172.32.0.1 100.128.0.1 [::ffff:11.0.0.1] [64:ff9b::b00:1] [2a00::1]";
        for host in public.split(' ') {
            assert!(is_allowed(host), "{host}");
        }
    }
}
