package org.splicesig.grpc;

import org.splicesig.keys.TrustedKey;

/**
 * A public key that a server signs with, or once did. Immutable.
 *
 * @param name the name to sign with, and the signer's name for verifying
 * @param trusted the key with its validity period and revocation, for a {@code TrustStore}
 * @param active whether it is the key that this name now signs with
 */
public record ServerKey(String name, TrustedKey trusted, boolean active) {}
