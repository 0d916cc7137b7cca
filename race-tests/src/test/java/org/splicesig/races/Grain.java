package org.splicesig.races;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuarantee;

/**
 * Which calls a schedule does not look inside. Watching every field would spend nearly all of the
 * schedules inside hashes and critical sections, where a switch can change nothing.
 */
final class Grain {
  /** Computations that share nothing. */
  private static final String UNSHARED =
      """
      java[.]lang[.]ThreadLocal.* | java[.]security[.].* | javax[.]crypto[.].* | com[.]google[.]protobuf[.].*
      | org[.]splicesig[.](
          (tree|proto|v1)[.].* | Head.* | Message(List|Range)? | Bundle.* | SignatureInfo
          | keys[.]SigningKey
          | races[.](HashKey|Race[.]Unwatched)
          | internal[.](Format|LeafHasher|Salts|Signature.*|Limit|EntryId|ThreadHasher
              |bundle[.].*|sign[.]LeafOrder))
      """;

  /** Structures that never wait, and that a lock or a single owner guards. */
  private static final String GUARDED =
      """
      java[.]util[.]((Linked)?Hash(Map|Set)|Tree(Map|Set)|EnumMap|Array(List|Deque))
      | org[.]splicesig[.](
          verify[.](KeyState(Table)?|VerifyAccounting|TagIndex|CheckScheduler|PeerBacklog
              |WaitingHead|PendingLookups|VerdictCache|BundleDecider)
          | internal[.]sign[.](SignAccounting|SignRequestQueue|StreamTable))
      """;

  private Grain() {}

  static ManagedStrategyGuarantee unshared() {
    return classes(UNSHARED).allMethods().ignore();
  }

  /** Lincheck cannot follow a {@code VarHandle} that views bytes as numbers. */
  static ManagedStrategyGuarantee byteViews() {
    return forClasses("org.splicesig.verify.HashCheckerPool").methods("batchOf").ignore();
  }

  /** Threads can still switch between these calls. A {@code forEach} may run anything. */
  static ManagedStrategyGuarantee indivisible(String... more) {
    return classes(GUARDED + "|" + String.join("|", more))
        .methods((String method) -> !method.equals("forEach"))
        .treatAsAtomic();
  }

  private static ManagedStrategyGuarantee.MethodBuilder classes(String regex) {
    Pattern pattern = Pattern.compile(regex, Pattern.COMMENTS);
    Map<String, Boolean> known = new ConcurrentHashMap<>(); // It is asked at every call.
    return forClasses(
        (String type) -> known.computeIfAbsent(type, pattern.asMatchPredicate()::test));
  }
}
