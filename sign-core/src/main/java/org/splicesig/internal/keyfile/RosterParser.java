package org.splicesig.internal.keyfile;

import java.util.ServiceLoader;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.keys.VerifyingKey;

/** The service by which the {@code cosign} module lets {@code KeyFiles} read a witness roster. */
public interface RosterParser {
  /** Parses a file that starts as a roster. */
  VerifyingKey parse(byte[] content) throws KeyFormatException;

  /** Returns the provider, or says what is missing. */
  static RosterParser find() throws KeyFormatException {
    return ServiceLoader.load(RosterParser.class, RosterParser.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new KeyFormatException(
                    "found a witness roster, which needs the cosign module\n"
                        + "Add org.splicesig:cosign to the class path or module path"));
  }
}
