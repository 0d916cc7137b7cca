package org.splicesig.internal.keyfile;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.certBag;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.data;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.encryptedData;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.id_PBES2;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.id_PBKDF2;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.keyBag;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.pbeWithSHA1AndDES_CBC;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.pbeWithSHAAnd3_KeyTripleDES_CBC;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.pkcs8ShroudedKeyBag;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.safeContentsBag;
import static org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers.x509Certificate;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.ASN1Sequence;
import org.bouncycastle.asn1.BERSequence;
import org.bouncycastle.asn1.DERBitString;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERSequence;
import org.bouncycastle.asn1.DERTaggedObject;
import org.bouncycastle.asn1.nist.NISTObjectIdentifiers;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.RSAPrivateKey;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x509.X509ObjectIdentifiers;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.PBEParametersGenerator;
import org.bouncycastle.crypto.digests.SHA1Digest;
import org.bouncycastle.crypto.macs.HMac;
import org.bouncycastle.crypto.params.ParametersWithIV;
import org.splicesig.internal.crypto.Der;
import org.splicesig.internal.crypto.DsaKeys;
import org.splicesig.internal.crypto.EcdsaKeys;
import org.splicesig.internal.crypto.Ed25519Keys;
import org.splicesig.internal.crypto.MlDsaKeys;
import org.splicesig.internal.crypto.PrivateHalf;
import org.splicesig.internal.crypto.RsaKeys;
import org.splicesig.internal.crypto.SealCurve;

/** Keys in every form that is read, with key derivation of a single round. */
final class KeySeeds {
  static final String PASSPHRASE = "pass";

  private static final ASN1ObjectIdentifier SCRYPT =
      new ASN1ObjectIdentifier("1.3.6.1.4.1.11591.4.11");
  private static final byte[] IV = new byte[16];
  private static final DEROctetString SALT = new DEROctetString(IV);
  private static final ASN1Integer ONE = new ASN1Integer(1);
  private static final Kdf KDF = new Kdf(PASSPHRASE.toCharArray(), new KdfBudget(Long.MAX_VALUE));

  private final PrivateHalf ed25519 = Ed25519Keys.privateHalf(new byte[32]);
  private final PrivateHalf p256 = EcdsaKeys.privateHalf(SealCurve.P256, BigInteger.TEN);
  private final PrivateHalf rsa = RsaKeys.generate(2048);
  private final RSAPrivateKey numbers = RSAPrivateKey.getInstance(inner(rsa));

  KeySeeds() throws IOException {}

  List<byte[]> pkcs8() throws IOException {
    return List.of(
        ed25519.pkcs8(),
        indefinite(p256.pkcs8()),
        EcdsaKeys.privateHalf(SealCurve.P384, BigInteger.TEN).pkcs8(),
        EcdsaKeys.privateHalf(SealCurve.SECP256K1, BigInteger.TEN).pkcs8(),
        MlDsaKeys.ML_DSA_44.generate().pkcs8());
  }

  List<byte[]> der() throws IOException {
    List<byte[]> seeds = new ArrayList<>(pkcs8());
    seeds.addAll(
        List.of(
            ed25519.publicHalf().spki(),
            p256.publicHalf().spki(),
            rsa.publicHalf().spki(),
            DsaKeys.generate().publicHalf().spki(),
            Der.encode(numbers),
            Der.encode(new ECPrivateKey(256, BigInteger.TEN, X9ObjectIdentifiers.prime256v1)),
            Der.encode(certificate()),
            encrypted(ed25519.pkcs8()),
            Der.encode(pbes2(SCRYPT, ed25519.pkcs8(), SALT, new ASN1Integer(2), ONE, ONE)),
            Der.encode(
                pbe(
                    pbeWithSHA1AndDES_CBC,
                    Cbc.DES,
                    KDF.pbkdf1(new SHA1Digest(), IV, BigInteger.ONE))),
            Der.encode(pbe(pbeWithSHAAnd3_KeyTripleDES_CBC, Cbc.DES_EDE3, pkcs12Kdf())),
            pkcs12(false),
            pkcs12(true)));
    for (byte[] seed : List.copyOf(seeds)) {
      seeds.add(indefinite(seed));
    }
    return seeds;
  }

  List<byte[]> text() throws IOException {
    String pem = new String(KeyWriter.privatePem(ed25519.pkcs8()), UTF_8);
    byte[] point = point(p256);
    byte[] legacy = Cbc.AES_128.encrypt(KDF.legacyPem(IV, 16), IV, p256.pkcs8());
    String headers = "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC," + "00".repeat(16) + "\n\n";
    List<byte[]> seeds = new ArrayList<>(List.of(pem.getBytes(UTF_16)));
    Stream.of(
            pem + pem("CERTIFICATE", "", Der.encode(certificate())),
            "{\"key\":\"" + pem.replace("\n", "\\n") + "\"}",
            new String(KeyWriter.publicPem(p256.publicHalf().spki()), UTF_8),
            pem("TRUSTED CERTIFICATE", "", Der.encode(certificate())),
            pem("EC PARAMETERS", "", IV) + pem("EC PRIVATE KEY", headers, legacy),
            pem("SSH2 PUBLIC KEY", "Comment: a\\\nb\n", sshPublic().get(0)),
            pem("MATRIX PRIVATE KEY", "Key-ID: ed25519:a\n\n", new byte[32]),
            base64(ed25519.pkcs8()),
            "ed25519 a_b " + base64(new byte[32]),
            "ed25519:a_b " + base64(point(ed25519)),
            "# hosts\ncommand=\"a \\\"b\" ssh-ed25519 " + base64(sshPublic().get(0)) + " me@host",
            jwk("{'kty':'OKP','crv':'Ed25519','x':'%s','d':'%s'}", point(ed25519), new byte[32]),
            jwk(
                "{'keys':[{'kty':'EC','use':'sig','crv':'P-256','x':'%s','y':'%s','d':'%s'}]}",
                Arrays.copyOfRange(point, 1, 33),
                Arrays.copyOfRange(point, 33, 65),
                new byte[] {10}),
            jwk(
                "[{'kty':'RSA','n':'%s','e':'AQAB','key_ops':['verify'],'kid':null}]",
                numbers.getModulus().toByteArray()))
        .forEach(text -> seeds.add(text.getBytes(UTF_8)));
    return seeds;
  }

  List<byte[]> sshPublic() throws IOException {
    return List.of(
        ssh("ssh-ed25519", point(ed25519)),
        ssh("ecdsa-sha2-nistp256", "nistp256", point(p256)),
        ssh("ssh-rsa", numbers.getPublicExponent(), numbers.getModulus()));
  }

  List<byte[]> sshPrivate() throws IOException {
    byte[] point = point(ed25519);
    byte[] seedAndPoint = ByteBuffer.allocate(64).put(32, point).array();
    return List.of(
        container(0, ssh(7, 7, "ssh-ed25519", point, seedAndPoint)),
        container(1, ssh(7, 7, "ecdsa-sha2-nistp256", "nistp256", point(p256), BigInteger.TEN)));
  }

  private byte[] container(int key, byte[] secret) throws IOException {
    return org.bouncycastle.util.Arrays.concatenate(
        "openssh-key-v1\0".getBytes(UTF_8),
        ssh("none", "none", "", 1, sshPublic().get(key), secret));
  }

  private static byte[] ssh(Object... fields) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    for (Object field : fields) {
      if (field instanceof Integer number) {
        out.writeInt(number);
        continue;
      }
      byte[] value =
          field instanceof String text
              ? text.getBytes(UTF_8)
              : field instanceof BigInteger number ? number.toByteArray() : (byte[]) field;
      out.writeInt(value.length);
      out.write(value);
    }
    return bytes.toByteArray();
  }

  /** Returns an EncryptedPrivateKeyInfo of any plain text. */
  static byte[] encrypted(byte[] plain) throws IOException {
    return Der.encode(pbes2(id_PBKDF2, plain, SALT, ONE, KeyWriter.HMAC_SHA_256));
  }

  private static ASN1Sequence pbes2(
      ASN1ObjectIdentifier function, byte[] plain, ASN1Encodable... parameters) throws IOException {
    byte[] key = KDF.pbes2(function, sequence(parameters), Cbc.AES_256.keyBytes);
    ASN1Sequence scheme =
        sequence(
            sequence(function, sequence(parameters)),
            sequence(NISTObjectIdentifiers.id_aes256_CBC, SALT));
    return sequence(
        sequence(id_PBES2, scheme), new DEROctetString(Cbc.AES_256.encrypt(key, IV, plain)));
  }

  private ASN1Sequence pbe(ASN1ObjectIdentifier scheme, Cbc cipher, PBEParametersGenerator kdf) {
    ParametersWithIV key =
        (ParametersWithIV) kdf.generateDerivedParameters(8 * cipher.keyBytes, 64);
    byte[] encrypted = cipher.encrypt(Kdf.bytes(key.getParameters()), key.getIV(), ed25519.pkcs8());
    return sequence(sequence(scheme, sequence(SALT, ONE)), new DEROctetString(encrypted));
  }

  private static PBEParametersGenerator pkcs12Kdf() throws IOException {
    return KDF.pkcs12(new SHA1Digest(), IV, BigInteger.ONE);
  }

  /** The one with no MAC or encryption lets mutations reach the bags. */
  private byte[] pkcs12(boolean isProtected) throws IOException {
    ASN1Sequence key = tagged(keyBag, Der.parse(ed25519.pkcs8()));
    ASN1Sequence bags =
        sequence(
            isProtected
                ? tagged(pkcs8ShroudedKeyBag, Der.parse(encrypted(ed25519.pkcs8())))
                : tagged(safeContentsBag, sequence(key)),
            tagged(certBag, tagged(x509Certificate, new DEROctetString(certificate()))));
    ASN1Sequence secret = pbes2(id_PBKDF2, Der.sequence(key), SALT, ONE);
    ASN1Sequence content =
        sequence(data, secret.getObjectAt(0), new DERTaggedObject(false, 0, secret.getObjectAt(1)));
    ASN1Sequence plain = tagged(data, new DEROctetString(bags));
    byte[] safes =
        isProtected
            ? Der.sequence(plain, tagged(encryptedData, sequence(new ASN1Integer(0), content)))
            : Der.sequence(plain);
    ASN1Sequence whole = tagged(data, new DEROctetString(safes));
    return isProtected
        ? Der.sequence(new ASN1Integer(3), whole, mac(safes))
        : Der.sequence(new ASN1Integer(3), whole);
  }

  private static ASN1Sequence mac(byte[] safes) throws IOException {
    HMac mac = new HMac(new SHA1Digest());
    mac.init(pkcs12Kdf().generateDerivedMacParameters(160));
    mac.update(safes, 0, safes.length);
    byte[] code = new byte[mac.getMacSize()];
    mac.doFinal(code, 0);
    return sequence(
        sequence(sequence(X509ObjectIdentifiers.id_SHA1), new DEROctetString(code)), SALT, ONE);
  }

  private ASN1Sequence certificate() {
    ASN1Sequence name = sequence(ONE);
    ASN1Encodable key = Der.parse(ed25519.publicHalf().spki());
    return sequence(
        sequence(new DERTaggedObject(0, ONE), ONE, name, name, name, name, key),
        name,
        new DERBitString(new byte[64]));
  }

  /** With no lengths around it, a field can grow or shrink by one mutation. */
  private static byte[] indefinite(byte[] der) throws IOException {
    return indefinite(Der.parse(der)).toASN1Primitive().getEncoded();
  }

  private static ASN1Encodable indefinite(ASN1Encodable value) {
    if (value instanceof ASN1Sequence fields) {
      return new BERSequence(
          Stream.of(fields.toArray()).map(KeySeeds::indefinite).toArray(ASN1Encodable[]::new));
    }
    return value;
  }

  private static ASN1Sequence tagged(ASN1ObjectIdentifier type, ASN1Encodable value) {
    return sequence(type, new DERTaggedObject(0, value));
  }

  private static ASN1Sequence sequence(ASN1Encodable... fields) {
    return new DERSequence(fields);
  }

  private static ASN1Encodable inner(PrivateHalf key) throws IOException {
    return PrivateKeyInfo.getInstance(key.pkcs8()).parsePrivateKey();
  }

  private static byte[] point(PrivateHalf key) {
    return SubjectPublicKeyInfo.getInstance(key.publicHalf().spki()).getPublicKeyData().getOctets();
  }

  private static String jwk(String template, byte[]... values) {
    return template
        .replace('\'', '"')
        .formatted(Stream.of(values).map(Base64.getUrlEncoder()::encodeToString).toArray());
  }

  static String pem(String label, String headers, byte[] body) {
    return "-----BEGIN %s-----\n%s%s\n-----END %1$s-----\n".formatted(label, headers, base64(body));
  }

  static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
