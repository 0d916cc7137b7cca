package org.splicesig;

/** How much work messages share. Every mode's signatures verify alone, by the same verifier. */
public enum SignMode {
  /** One seal for each message. */
  SIMPLE,
  /** One seal for each batch. */
  MERKLE,
  /** One seal for each batch, which also vouches for earlier batches. */
  SPLICED
}
