package org.splicesig.internal.keyfile;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.internal.crypto.EcdsaKeys;
import org.splicesig.internal.crypto.Ed25519Keys;
import org.splicesig.internal.crypto.KeyErrors;
import org.splicesig.internal.crypto.PublicHalf;
import org.splicesig.internal.crypto.RsaKeys;
import org.splicesig.internal.crypto.SealCurve;
import org.splicesig.keys.KeyFormatException;

/** Reads JSON Web Keys and key sets: RFC 7517, 7518 and 8037. */
final class Jwk {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          // A recycled buffer would keep the secret for the life of the thread.
          .recyclerPool(JsonRecyclerPools.nonRecyclingPool())
          .build();

  /** Every member, with the empty string for a value that is no string. */
  private final Map<String, String> members = new HashMap<>();

  private Jwk() {}

  /** Reads a text that is all JSON: keys, sets or arrays of keys. */
  static void readAll(String json, KeyCollector collector) throws IOException {
    List<Jwk> keys = new ArrayList<>();
    try (JsonParser parser = JSON.createParser(json)) {
      while (parser.nextToken() != null) {
        collect(parser, keys);
      }
    }
    for (Jwk key : keys) {
      key.addTo(collector);
    }
  }

  private static void collect(JsonParser parser, List<Jwk> keys) throws IOException {
    if (parser.getParsingContext().getNestingDepth() > 8) {
      throw new IOException("too deep");
    }
    if (parser.isExpectedStartArrayToken()) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        collect(parser, keys);
      }
    } else if (parser.isExpectedStartObjectToken()) {
      Jwk key = new Jwk();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        JsonToken value = parser.nextToken();
        if (name.equals("keys")) {
          collect(parser, keys);
        } else if (value != JsonToken.VALUE_NULL) {
          key.members.put(name, value == JsonToken.VALUE_STRING ? parser.getText() : "");
          parser.skipChildren();
        }
      }
      if (key.has("kty")) {
        keys.add(key);
      }
    }
  }

  private void addTo(KeyCollector collector) throws KeyFormatException {
    if ("enc".equals(members.get("use"))) {
      throw new KeyFormatException(
          "found a JWK that is meant for encryption (\"use\": \"enc\")\n"
              + "Put the signing key (\"use\": \"sig\") in a file of its own");
    }
    switch (text("kty")) {
      case "OKP" -> addOkp(collector);
      case "EC" -> addEc(collector);
      case "RSA" -> addRsa(collector);
      case "oct" -> throw KeyErrors.unsupported("a symmetric JWK");
      default -> throw unknown("kty", "OKP, EC or RSA");
    }
  }

  private void addOkp(KeyCollector collector) throws KeyFormatException {
    switch (text("crv")) {
      case "Ed25519" -> {}
      case "Ed448", "X25519", "X448" -> throw KeyErrors.unsupported("an " + text("crv") + " key");
      default -> throw unknown("crv", "Ed25519");
    }
    PublicHalf claimed = Ed25519Keys.publicHalf(bytes("x"));
    if (has("d")) {
      collector.add(Ed25519Keys.privateHalf(bytes("d")).matching(claimed));
    } else {
      collector.add(claimed);
    }
  }

  private void addEc(KeyCollector collector) throws KeyFormatException {
    SealCurve curve =
        switch (text("crv")) {
          case "P-256" -> SealCurve.P256;
          case "P-384" -> SealCurve.P384;
          case "secp256k1", "P-256K" -> SealCurve.SECP256K1;
          case "P-521" -> throw KeyErrors.unsupported("an EC key on P-521");
          default -> throw unknown("crv", "P-256, P-384 or secp256k1");
        };
    PublicHalf claimed = EcdsaKeys.publicHalf(curve, number("x"), number("y"));
    if (has("d")) {
      collector.add(EcdsaKeys.privateHalf(curve, number("d")).matching(claimed));
    } else {
      collector.add(claimed);
    }
  }

  private void addRsa(KeyCollector collector) throws KeyFormatException {
    if (!has("d")) {
      collector.add(RsaKeys.publicHalf(number("n"), number("e")));
    } else if (has("oth")) {
      throw KeyErrors.unsupported("an RSA private key with more than two primes");
    } else if (!has("p") || !has("q")) {
      throw RsaKeys.withoutPrimes();
    } else {
      collector.add(
          RsaKeys.privateHalf(number("n"), number("e"), number("d"), number("p"), number("q")));
    }
  }

  private static KeyFormatException unknown(String name, String allowed) {
    return new KeyFormatException(
        "found a JWK whose \""
            + name
            + "\" is not "
            + allowed
            + "\nCheck its spelling and case, or export the key as PEM");
  }

  private boolean has(String name) {
    return members.containsKey(name);
  }

  private BigInteger number(String name) throws KeyFormatException {
    return new BigInteger(1, bytes(name));
  }

  private byte[] bytes(String name) throws KeyFormatException {
    return KeyText.base64(text(name));
  }

  private String text(String name) throws KeyFormatException {
    String value = members.get(name);
    if (value == null) {
      throw KeyErrors.invalid("a JWK without its \"" + name + "\" member");
    }
    return value;
  }
}
