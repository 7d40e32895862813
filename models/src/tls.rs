//! The cryptography of HTTPS, for the hub and for servers.

/// Must come before an HTTP client is built. A program that has chosen its own keeps that.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far quicker to build")]
pub(crate) fn choose_cryptography() {
    let _ = rustls::crypto::ring::default_provider().install_default();
}
