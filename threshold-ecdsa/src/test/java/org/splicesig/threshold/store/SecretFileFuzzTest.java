package org.splicesig.threshold.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.Message;
import org.splicesig.cosign.WitnessKey;
import org.splicesig.cosign.roster.RosterFiles;
import org.splicesig.internal.keyfile.FileKind;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.threshold.ThresholdIdentity;
import org.splicesig.threshold.protocol.Frame;
import org.splicesig.threshold.protocol.KeyGeneration;
import org.splicesig.threshold.protocol.KeyShare;
import org.splicesig.threshold.protocol.Parameters;
import org.splicesig.threshold.protocol.ProtocolAbortException;
import org.splicesig.threshold.protocol.ThresholdCurve;

/** The fuzz target for the files that members keep to themselves. */
class SecretFileFuzzTest {
  /** All but the whole files are given a frame, a checksum and a code here, to get past those. */
  enum Form {
    WITNESS_KEY_FILE,
    WITNESS_KEY,
    ENCRYPTED_IDENTITY,
    SHARE,
    BAN_FILE,
    BAN_LIST
  }

  private static final String PLAIN = "encryption none";
  private static final String ENCRYPTED = "encryption pbkdf2-sha256 aes-256-gcm";
  private static final String PASSPHRASE = "pass";
  private static final byte[] SECRET = Arrays.copyOf(new byte[] {1}, 32);
  private static final ByteString ROSTER = ByteString.copyFrom(SECRET);
  private static final BanRecord RECORD = new BanRecord(Set.of(2), Map.of(2, 1), Set.of());
  private static KeyShare share;

  private final IdentitySeed owner;
  private final ShareFile shareFile;
  private final BanFile banFile;
  private final BanFile checksFile;

  SecretFileFuzzTest(@TempDir Path dir) throws Exception {
    owner = IdentitySeed.parse(file(ThresholdFiles.KEY, PLAIN, SECRET), () -> null);
    shareFile = new ShareFile(dir.resolve("a.share"), owner);
    banFile = BanFile.bans(shareFile, share());
    checksFile = BanFile.checks(shareFile, share());
  }

  /** Returns party 1's share of two, made once. */
  static synchronized KeyShare share() throws ProtocolAbortException {
    if (share == null) {
      Parameters group = new Parameters(ThresholdCurve.SECP256K1, 2, 2, Parameters.FAST_XI);
      List<KeyGeneration> runs = new ArrayList<>();
      Deque<Frame> frames = new ArrayDeque<>();
      for (int party = 1; party <= 2; party++) {
        runs.add(
            new KeyGeneration(group, List.of(SECRET, SECRET), SECRET, party, new SecureRandom()));
        frames.addAll(runs.get(party - 1).start());
      }
      for (Frame frame; (frame = frames.poll()) != null; ) {
        frames.addAll(runs.get(frame.to() - 1).receive(frame));
      }
      share = runs.get(0).result().orElseThrow();
    }
    return share;
  }

  List<byte[]> seeds(Form form) throws Exception {
    return List.of(
        switch (form) {
          case WITNESS_KEY_FILE -> file(RosterFiles.WITNESS_KEY, PLAIN, SECRET);
          case WITNESS_KEY -> SECRET;
          case ENCRYPTED_IDENTITY -> boxOfOneRound();
          case SHARE -> concatenate(ROSTER.toByteArray(), share().encode());
          case BAN_FILE -> banFile.text(RECORD);
          case BAN_LIST -> "banned 2\npardons 0 1\nchecking 2".getBytes(UTF_8);
        });
  }

  boolean accepts(Form form, byte[] input) {
    try {
      switch (form) {
        case WITNESS_KEY_FILE -> WitnessKey.parse(input, () -> null);
        case WITNESS_KEY ->
            WitnessKey.parse(file(RosterFiles.WITNESS_KEY, PLAIN, input), () -> null);
        case ENCRYPTED_IDENTITY -> unlock(input);
        case SHARE -> readShare(input);
        case BAN_FILE -> assertEquals(RECORD, banFile.parse(input).record());
        case BAN_LIST -> readBans(new String(input, UTF_8));
      }
      return true;
    } catch (KeyFormatException e) {
      assertTrue(e.getMessage().matches("[ -~]+(\n[ -~]+)?"), e.getMessage());
      return false;
    }
  }

  private static void unlock(byte[] box) throws KeyFormatException {
    // A count that is allowed may take seconds. One that is too great must be refused.
    if (box.length >= Integer.BYTES && box[0] == 0) {
      box[1] = box[2] = 0;
    }
    ThresholdIdentity.parse(file(ThresholdFiles.KEY, ENCRYPTED, box), PASSPHRASE::toCharArray);
  }

  private void readShare(byte[] body) throws KeyFormatException {
    byte[] payload = concatenate(owner.code(ThresholdFiles.SHARE, body), body);
    KeyShare read = shareFile.parse(file(ThresholdFiles.SHARE, PLAIN, payload), ROSTER, () -> null);
    assertArrayEquals(body, concatenate(ROSTER.toByteArray(), read.encode()));
  }

  private void readBans(String list) throws KeyFormatException {
    BanRecord read = checksFile.parse(bans(list)).record();
    for (Set<Integer> peers : List.of(read.banned(), read.pardons().keySet(), read.checking())) {
      assertTrue(Set.of(1, 2).containsAll(peers), list);
    }
  }

  private byte[] bans(String list) {
    byte[] bound = (banFile.share().key().publicKey().id() + " " + list).getBytes(UTF_8);
    String code = Base64.getEncoder().encodeToString(owner.code(ThresholdFiles.CHECKS, bound));
    return FramedFile.frame(ThresholdFiles.CHECKS, list + "\ncode " + code + "\n").getBytes(UTF_8);
  }

  private static byte[] boxOfOneRound() throws GeneralSecurityException {
    byte[] salt = new byte[16];
    byte[] nonce = new byte[12];
    byte[] key =
        SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
            .generateSecret(new PBEKeySpec(PASSPHRASE.toCharArray(), salt, 1, 256))
            .getEncoded();
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, nonce));
    cipher.updateAAD(preamble(ThresholdFiles.KEY, ENCRYPTED));
    return concatenate(new byte[] {0, 0, 0, 1}, salt, nonce, cipher.doFinal(SECRET));
  }

  private static byte[] file(FileKind kind, String encryption, byte[] body) {
    byte[] checksum = Message.of(concatenate(preamble(kind, encryption), body)).digest();
    String base64 = Base64.getEncoder().encodeToString(concatenate(body, checksum));
    return FramedFile.frame(kind, encryption + "\n" + base64 + "\n").getBytes(UTF_8);
  }

  private static byte[] preamble(FileKind kind, String encryption) {
    return (FramedFile.header(kind) + "\n" + encryption + "\n").getBytes(UTF_8);
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Form form) throws Exception {
    for (byte[] seed : seeds(form)) {
      assertTrue(accepts(form, seed), () -> HexFormat.of().formatHex(seed));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "banned x",
        "banned 0",
        "banned -1",
        "banned 3",
        "banned 99999999999",
        "b 2",
        "pardons 0",
        "pardons 0 0 0",
        "pardons 0 10",
        "checking 3"
      })
  void aListThatNoPartyWritesIsRefusedEvenWithARightCode(String line) {
    String list =
        "banned\npardons 0 0\nchecking".replaceFirst("(?m)^" + line.charAt(0) + ".*", line);
    String message = assertThrows(KeyFormatException.class, () -> readBans(list)).getMessage();
    assertTrue(message.contains("damaged"), message);
  }
}
