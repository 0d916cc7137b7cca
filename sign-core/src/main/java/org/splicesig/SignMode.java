package org.splicesig;

/** How messages share seals. In every mode a signature verifies alone, with the same verifier. */
public enum SignMode {
  /** One seal for each message. */
  SIMPLE,
  /** One seal for each batch. */
  MERKLE,
  /** One seal for each batch, which also vouches for earlier batches. */
  SPLICED
}
