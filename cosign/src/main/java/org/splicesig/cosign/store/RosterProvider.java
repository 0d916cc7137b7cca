package org.splicesig.cosign.store;

import org.splicesig.cosign.Roster;
import org.splicesig.internal.keyfile.RosterParser;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.keys.VerifyingKey;

/** Lets {@code KeyFiles} read a roster wherever it reads a public key file. */
public final class RosterProvider implements RosterParser {
  @Override
  public VerifyingKey parse(byte[] content) throws KeyFormatException {
    return Roster.parse(content);
  }
}
