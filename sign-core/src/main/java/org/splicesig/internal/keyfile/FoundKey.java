package org.splicesig.internal.keyfile;

import org.jspecify.annotations.Nullable;
import org.splicesig.internal.crypto.PrivateHalf;
import org.splicesig.internal.crypto.PublicHalf;
import org.splicesig.keys.KeyFormatException;

/** The one key in a file, with its private half if the file had that. */
public record FoundKey(PublicHalf publicHalf, @Nullable PrivateHalf privateHalf) {
  /** Returns the private half, or explains that the file has none. */
  public PrivateHalf requirePrivate() throws KeyFormatException {
    if (privateHalf == null) {
      throw new KeyFormatException(
          "found a public key or certificate ("
              + publicHalf.algorithm()
              + "), but signing needs the private key\n"
              + "Use the private file of the pair: usually NAME.key, or the name without .pub");
    }
    return privateHalf;
  }
}
