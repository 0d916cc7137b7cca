package org.splicesig.cosign;

/** Holds the {@code ServiceLoader} provider, which must be public, to keep it out of the API. */
final class Addons {
  private Addons() {}

  public static final class Witnesses extends WitnessAddon {
    public Witnesses() {}
  }
}
