package org.splicesig.cosign.roster;

import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.bls.BlsPublicKey;
import org.splicesig.cosign.bls.BlsSecretKey;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.internal.Require;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.internal.keyfile.MemberFields;
import org.splicesig.keys.KeyFormatException;

/**
 * A member's line in a roster: {@code member NAME KEY PROOF [ADDRESS]}. Immutable. Every entry has
 * a valid proof that its member possesses the key, without which one member could forge for all.
 */
public final class RosterEntry {
  public final String name;
  public final BlsPublicKey key;
  public final @Nullable String address;
  private final byte[] proof;

  private RosterEntry(String name, BlsPublicKey key, byte[] proof, @Nullable String address) {
    MemberFields.name(name);
    if (address != null) {
      Require.hostAndPort(address);
    }
    this.name = name;
    this.key = key;
    this.proof = proof;
    this.address = address;
  }

  public static RosterEntry of(String name, BlsSecretKey secret, @Nullable String address) {
    return new RosterEntry(name, secret.publicKey(), secret.provePossession().bytes(), address);
  }

  public static RosterEntry parse(FramedFile.Line line) throws KeyFormatException {
    List<String> words = line.words();
    try {
      if (!words.get(0).equals(RosterFiles.MEMBER.word()) || words.size() < 4 || words.size() > 5) {
        throw new IllegalArgumentException("expected 'member NAME KEY PROOF [ADDRESS]'");
      }
      RosterEntry member =
          new RosterEntry(
              words.get(1),
              BlsPublicKey.parse(MemberFields.bytes(words.get(2))),
              MemberFields.bytes(words.get(3)),
              words.size() == 5 ? words.get(4) : null);
      BlsSignature proof = BlsSignature.parse(member.proof);
      if (proof == null || !member.key.verifyPossession(proof)) {
        throw new IllegalArgumentException(
            "the key of " + member.name + " has no valid proof of possession");
      }
      return member;
    } catch (IllegalArgumentException e) {
      throw line.refuse(e.getMessage() + "\nCopy the member's line again, whole and on one line");
    }
  }

  /** Returns the line {@code member NAME KEY PROOF [ADDRESS]}, with a final line feed. */
  public String toText() {
    Base64.Encoder base64 = Base64.getEncoder();
    return String.join(
            " ",
            RosterFiles.MEMBER.word(),
            name,
            base64.encodeToString(key.bytes()),
            base64.encodeToString(proof))
        + (address == null ? "\n" : " " + address + "\n");
  }

  RosterEntry withoutAddress() {
    return new RosterEntry(name, key, proof, null);
  }
}
