package org.splicesig.grpc.sealers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.CharBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Failures;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.VerifyingKey;

/**
 * Seals with a key in a PKCS#11 token, through the JDK's SunPKCS11. When a seal fails it logs in,
 * finds the key anew and tries once more. Thread-safe, and needs no closing.
 */
public final class Pkcs11Sealer implements Sealer {
  /** Test data. It lacks the prefix of sealed data, so its signature cannot pass as a seal. */
  private static final byte[] TRIAL = "splicesig key trial".getBytes(UTF_8);

  private final Pkcs11Token token;
  private final String label;
  private final char[] pin;
  private volatile TokenKey key;

  private Pkcs11Sealer(
      Pkcs11Token token, String label, char[] pin, @Nullable VerifyingKey publicKey)
      throws IOException {
    this.token = token;
    this.label = label;
    this.pin = pin;
    this.key = find(publicKey);
  }

  /**
   * Logs in, finds the key and makes a trial signature.
   *
   * @param tokenLabel {@code slot:ID}, a bare slot id, or {@code index:N}; the JDK cannot find a
   *     token by its label
   * @param keyLabel the label of the certificate that has the private key's id
   * @param pin copied, for logging in again. One that the token refuses is never sent twice.
   * @param publicKey the public key, or null for the certificate's
   * @throws IOException if the key cannot be used, with a message that says why
   */
  public static Sealer open(
      Path library,
      String tokenLabel,
      String keyLabel,
      char[] pin,
      @Nullable VerifyingKey publicKey)
      throws IOException {
    if (publicKey != null) {
      TokenKey.requireSupported(publicKey);
    }
    if (pin.length == 0) {
      throw new IOException("the PIN is empty");
    }
    Pkcs11Token token = Pkcs11Token.at(Pkcs11Slot.parse(library, tokenLabel));
    CharBuffer bytes = bytewise(CharBuffer.wrap(pin));
    char[] copy = new char[bytes.remaining()];
    bytes.get(copy);
    Pkcs11Sealer sealer = new Pkcs11Sealer(token, keyLabel, copy, publicKey);
    sealer.key.sign(TRIAL);
    return sealer;
  }

  /** PKCS#11 text is UTF-8, but SunPKCS11 passes one byte for each char. */
  private static CharBuffer bytewise(CharBuffer text) {
    return ISO_8859_1.decode(UTF_8.encode(text));
  }

  @Override
  public VerifyingKey publicKey() {
    return key.publicKey();
  }

  @Override
  public CompletionStage<byte[]> seal(byte[] data) {
    try {
      return CompletableFuture.completedFuture(key.sign(data));
    } catch (IOException first) {
      try {
        key = find(publicKey());
        return CompletableFuture.completedFuture(key.sign(data));
      } catch (IOException second) {
        second.addSuppressed(first);
        return CompletableFuture.failedFuture(second);
      }
    }
  }

  private TokenKey find(@Nullable VerifyingKey given) throws IOException {
    KeyStore store = token.logIn(pin);
    try {
      for (String alias : List.of(label, bytewise(CharBuffer.wrap(label)).toString())) {
        if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
          VerifyingKey publicKey =
              given != null
                  ? given
                  : KeyFiles.verifyingKey(store.getCertificate(alias).getPublicKey());
          TokenKey.requireSupported(publicKey);
          return new TokenKey(
              store.getProvider(), (PrivateKey) store.getKey(alias, null), publicKey);
        }
      }
      throw notFound(store);
    } catch (GeneralSecurityException | ProviderException e) {
      throw new IOException("cannot use " + this + ": " + Failures.rootMessage(e), e);
    }
  }

  private IOException notFound(KeyStore store) throws KeyStoreException {
    Set<String> found = new TreeSet<>();
    for (String alias : Collections.list(store.aliases())) {
      if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
        found.add(alias);
      }
    }
    return new IOException(
        """
        cannot find %1$s; the keys there are %2$s
        Java sees only a key that has a certificate with the same id, and cannot use Ed25519.
        To add a certificate, with the ID that the first command shows:
          pkcs11-tool %3$s --login --list-objects --type privkey
          pkcs11-tool %3$s --read-object --type pubkey --id ID -o key.der
          openssl genpkey -algorithm RSA -out throwaway.pem
          openssl x509 -new -subj /CN=splicesig -key throwaway.pem -force_pubkey key.der \
        -outform DER -out cert.der
          pkcs11-tool %3$s --login --write-object cert.der --type cert --id ID --label '%4$s'\
        """
            .formatted(this, found, token.slot.toolOptions(), label));
  }

  @Override
  public String toString() {
    return "the key '" + label + "' in " + token.slot;
  }
}
