package org.splicesig.threshold;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.splicesig.Message;
import org.splicesig.grpc.client.ServerAddress;
import org.splicesig.internal.Require;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.threshold.net.Contact;
import org.splicesig.threshold.net.MemberDirectory;
import org.splicesig.threshold.protocol.Parameters;
import org.splicesig.threshold.protocol.ThresholdCurve;
import org.splicesig.threshold.store.ThresholdFiles;

/**
 * Who is in a threshold group, and what kind of key they share. Only members need it: verifiers use
 * the group's ordinary public key. Immutable and thread-safe.
 */
public final class ThresholdRoster {
  private static final int MAX_COORDINATORS = 32;
  private static final List<String> SETTINGS = List.of("algorithm", "parameters", "threshold");
  private static final String REMEDY = "Use the file that 'splicesig threshold roster' wrote";

  final Parameters sizes;
  final MemberDirectory directory;
  private final Algorithm algorithm;
  private final ParameterSet parameters;
  private final List<ThresholdMember> parties;
  private final List<ThresholdMember> coordinators;

  private ThresholdRoster(
      Algorithm algorithm, ParameterSet parameters, int threshold, List<ThresholdMember> members) {
    this.algorithm = algorithm;
    this.parameters = parameters;
    parties = members.stream().filter(member -> member.address().isPresent()).toList();
    coordinators = members.stream().filter(member -> member.address().isEmpty()).toList();
    ThresholdCurve curve = ThresholdCurve.of(algorithm.toString());
    sizes = new Parameters(curve, parties.size(), threshold, parameters.xi);
    Require.inRange("the number of coordinators", coordinators.size(), 1, MAX_COORDINATORS);
    requireDistinct(members, "name", member -> member.name().toLowerCase(Locale.ROOT));
    requireDistinct(members, "key", member -> member.contact.key());
    requireDistinct(parties, "address", ThresholdMember::address);
    directory = new MemberDirectory(contacts(parties), contacts(coordinators), threshold);
  }

  /** Returns a roster for P-256 and {@link ParameterSet#CONSERVATIVE}. */
  public static ThresholdRoster of(int threshold, List<ThresholdMember> members) {
    return of(threshold, members, Algorithm.P256, ParameterSet.CONSERVATIVE);
  }

  /**
   * Returns a roster.
   *
   * @param threshold how many parties sign, from 2 to all
   * @param members 2 to 32 parties, whose order matters, and 1 to 32 coordinators
   * @param algorithm P-256 or secp256k1
   * @throws IllegalArgumentException if an argument is outside those limits, or two members share a
   *     name, key or address
   */
  public static ThresholdRoster of(
      int threshold, List<ThresholdMember> members, Algorithm algorithm, ParameterSet parameters) {
    return new ThresholdRoster(algorithm, parameters, threshold, members);
  }

  private static void requireDistinct(
      List<ThresholdMember> members, String what, Function<ThresholdMember, Object> value) {
    Map<Object, ThresholdMember> seen = new HashMap<>();
    for (ThresholdMember member : members) {
      ThresholdMember earlier = seen.put(value.apply(member), member);
      if (earlier != null) {
        throw new IllegalArgumentException(
            "%s and %s have the same %s".formatted(earlier.name(), member.name(), what));
      }
    }
  }

  private static List<Contact> contacts(List<ThresholdMember> members) {
    return members.stream().map(member -> member.contact).toList();
  }

  /**
   * Reads a roster's file.
   *
   * @throws KeyFormatException if the file is not a valid roster
   */
  public static ThresholdRoster read(Path file) throws IOException {
    return DurableFiles.read(file, ThresholdRoster::parse);
  }

  /** As {@link #read}, from a file's content. */
  public static ThresholdRoster parse(byte[] content) throws KeyFormatException {
    Map<String, String> settings = new HashMap<>();
    List<ThresholdMember> members = new ArrayList<>();
    for (FramedFile.Line line : new FramedFile(content).body(ThresholdFiles.ROSTER, REMEDY)) {
      String first = line.words().get(0);
      if (!SETTINGS.contains(first)) {
        if (members.size() == Parameters.MAX_PARTIES + MAX_COORDINATORS) {
          throw line.refuse("a roster has at most 32 parties and 32 coordinators\n" + REMEDY);
        }
        members.add(ThresholdMember.parse(line));
      } else if (line.words().size() != 2 || settings.put(first, line.words().get(1)) != null) {
        throw line.refuse("'" + first + "' comes once, with one value\n" + REMEDY);
      }
    }
    try {
      return of(
          Integer.parseInt(setting(settings, "threshold", "[0-9]{1,2}", "a number")),
          members,
          Algorithm.parse(setting(settings, "algorithm", "p256|secp256k1", "p256 or secp256k1")),
          ParameterSet.valueOf(
              setting(settings, "parameters", "conservative|fast", "conservative or fast")
                  .toUpperCase(Locale.ROOT)));
    } catch (IllegalArgumentException e) {
      throw new KeyFormatException(e.getMessage() + "\n" + REMEDY);
    }
  }

  private static String setting(
      Map<String, String> settings, String name, String form, String words) {
    String value = settings.getOrDefault(name, "");
    if (!value.matches(form)) {
      throw new IllegalArgumentException("the roster needs a line '" + name + "', with " + words);
    }
    return value;
  }

  /**
   * Writes a new file.
   *
   * @throws FileAlreadyExistsException if the path exists, even as a link
   */
  public void write(Path file) throws IOException {
    StringBuilder text = new StringBuilder(settings());
    Stream.concat(parties.stream(), coordinators.stream())
        .map(ThresholdMember::line)
        .forEach(text::append);
    DurableFiles.create(file, FramedFile.frame(ThresholdFiles.ROSTER, text).getBytes(US_ASCII));
  }

  private String settings() {
    return "algorithm "
        + algorithm
        + "\nparameters "
        + parameters
        + "\nthreshold "
        + threshold()
        + "\n";
  }

  /** Returns the algorithm of the group's key. */
  public Algorithm algorithm() {
    return algorithm;
  }

  /** Returns the parameter set, which is fixed for the life of the key. */
  public ParameterSet parameters() {
    return parameters;
  }

  /** Returns how many parties sign. */
  public int threshold() {
    return sizes.threshold();
  }

  /** Returns the members that hold shares, in order. */
  public List<ThresholdMember> parties() {
    return parties;
  }

  /** Returns the members that may ask for seals. */
  public List<ThresholdMember> coordinators() {
    return coordinators;
  }

  /**
   * Returns 32 hexadecimal digits for members to compare before key generation. They cover the
   * settings and every member's key and role, and not names or addresses.
   */
  public String fingerprint() {
    return HexFormat.of().formatHex(hash(digest(), directory.coordinators()).toByteArray(), 0, 16);
  }

  /** Hashes what is fixed for the life of a key: the settings and the parties' identity keys. */
  ByteString digest() {
    return hash(
        ByteString.copyFromUtf8(FramedFile.header(ThresholdFiles.ROSTER) + "\n" + settings()),
        directory.parties());
  }

  private static ByteString hash(ByteString start, List<Contact> members) {
    byte[] input =
        members.stream().map(Contact::key).reduce(start, ByteString::concat).toByteArray();
    return ByteString.copyFrom(Message.of(input).digest());
  }

  /** Returns a party's number, or throws {@link IllegalArgumentException}. */
  int partyNumber(ThresholdIdentity identity) {
    return placeOf(identity, directory.parties(), "party") + 1;
  }

  /** Returns an identity's index in {@code members}, or throws as {@link #partyNumber} does. */
  int placeOf(ThresholdIdentity identity, List<Contact> members, String role) {
    int place = members.stream().map(Contact::key).toList().indexOf(identity.publicKey);
    if (place < 0) {
      throw new IllegalArgumentException(
          "the key is not that of a %s in the roster\nGive the key of one of these: %s."
              .formatted(
                  role, members.stream().map(Contact::name).collect(Collectors.joining(", "))));
    }
    return place;
  }

  ServerAddress addressOf(int party) {
    return Objects.requireNonNull(directory.party(party).address());
  }
}
