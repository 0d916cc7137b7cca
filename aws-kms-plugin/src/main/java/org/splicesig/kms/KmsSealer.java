package org.splicesig.kms;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.VerifyingKey;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.kms.model.GetPublicKeyResponse;

/**
 * Seals with one KMS key, named by its ARN so that moving an alias has no effect. A seal blocks,
 * and retries until the queue interrupts it at the deadline. Thread-safe.
 */
final class KmsSealer implements Sealer, AutoCloseable {
  /** Test data. It lacks the prefix of sealed data, so its signature cannot pass as a seal. */
  private static final byte[] TRIAL = "splicesig trial of a KMS key".getBytes(UTF_8);

  private final KmsClient client;
  private final String arn;
  private final KmsAlgorithm scheme;
  private final VerifyingKey publicKey;

  private KmsSealer(KmsClient client, GetPublicKeyResponse key) throws IOException {
    this.client = client;
    this.arn = key.keyId();
    this.scheme = KmsAlgorithm.of(key);
    this.publicKey = KeyFiles.parseVerifyingKey(key.publicKey().asByteArray());
  }

  /** Makes a test signature, so that a missing permission shows before any batch is sealed. */
  static KmsSealer open(KmsClient client, String keyId) throws IOException {
    try {
      KmsSealer sealer = new KmsSealer(client, client.getPublicKey(get -> get.keyId(keyId)));
      if (!sealer.publicKey.verifySeal(TRIAL, sealer.sign(TRIAL))) {
        throw new IOException("KMS's signature does not match the public key of " + sealer.arn);
      }
      return sealer;
    } catch (SdkException e) {
      throw new IOException("cannot use the KMS key " + keyId + ": " + e, e);
    }
  }

  @Override
  public VerifyingKey publicKey() {
    return publicKey;
  }

  @Override
  public CompletionStage<byte[]> seal(byte[] data) {
    try {
      return CompletableFuture.completedFuture(sign(data));
    } catch (SdkException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private byte[] sign(byte[] data) {
    return client.sign(scheme.request(arn, data)).signature().asByteArray();
  }

  @Override
  public void close() {
    client.close();
  }
}
