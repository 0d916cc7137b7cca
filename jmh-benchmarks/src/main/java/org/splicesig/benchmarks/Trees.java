package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.splicesig.tree.HistoryTree;
import org.splicesig.tree.MerkleTree;
import org.splicesig.tree.Proofs;
import org.splicesig.tree.TreeHasher;

/** JMH benchmarks of the two trees, as in the paper's Figures 8 to 10. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls plant() first.
public class Trees {
  /** A power of two. */
  @Param({"4", "16", "256", "4096", "65536"})
  public int size;

  private final TreeHasher hasher = new TreeHasher();
  private byte[][] leaves;
  private byte[][] proofs;
  private byte[] root;
  private MerkleTree merkle;
  private HistoryTree history;
  private int index;

  static ResultTable measure(Effort effort) throws RunnerException {
    TimeValue iteration = TimeValue.nanoseconds(effort.nanos(0.1));
    Collection<RunResult> results =
        new Runner(
                new OptionsBuilder()
                    .include(Trees.class.getName())
                    .forks(0) // Fork has already started a JVM for this part.
                    .mode(Mode.AverageTime)
                    .timeUnit(TimeUnit.NANOSECONDS)
                    .warmupIterations(2)
                    .warmupTime(iteration)
                    .measurementIterations(effort.rounds(2))
                    .measurementTime(iteration)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .run();
    Map<Integer, Map<String, Double>> scores = new TreeMap<>();
    for (RunResult result : results) {
      scores
          .computeIfAbsent(
              Integer.valueOf(result.getParams().getParam("size")), s -> new HashMap<>())
          .put(result.getPrimaryResult().getLabel(), result.getPrimaryResult().getScore());
    }
    ResultTable table =
        new ResultTable(
            "Nanoseconds on one thread, by JMH: building for each leaf, given its hash, and the"
                + " rest for each proof. A proof is checked with nothing remembered.");
    scores.forEach(
        (size, byName) -> {
          ToDoubleFunction<String> score = name -> Objects.requireNonNull(byName.get(name));
          table
              .row("leaves", size)
              .and("build Merkle", score.applyAsDouble("buildMerkle") / size)
              .and("build history", score.applyAsDouble("buildHistory") / size)
              .and("prove, Merkle", score.applyAsDouble("proveMerkle"))
              .and("prove, history", score.applyAsDouble("proveHistory"))
              .and("check", score.applyAsDouble("check"))
              .and("proof, bytes", Proofs.inclusionLength(0, size) * TreeHasher.HASH_BYTES);
        });
    return table;
  }

  /** Builds both trees, and checks that they give the same inclusion proofs. */
  @Setup
  public void plant() {
    NumberedBodies bodies = new NumberedBodies();
    leaves = new byte[size][];
    Arrays.setAll(leaves, i -> hasher.leaf(bodies.body(i)));
    merkle = newMerkle();
    history = newHistory();
    root = merkle.root();
    proofs = new byte[size][];
    Arrays.setAll(proofs, merkle::inclusionProof);
    for (int i = 0; i < size; i++) {
      require(Arrays.equals(proofs[i], history.inclusionProof(i, size)), "the proofs differ");
    }
  }

  @Benchmark
  public void buildMerkle() {
    require(Arrays.equals(newMerkle().root(), root), "a Merkle tree has the wrong root");
  }

  @Benchmark
  public void buildHistory() {
    require(Arrays.equals(newHistory().root(), root), "a history tree has the wrong root");
  }

  @Benchmark
  public byte[] proveMerkle() {
    return merkle.inclusionProof(nextIndex());
  }

  @Benchmark
  public byte[] proveHistory() {
    return history.inclusionProof(nextIndex(), size);
  }

  @Benchmark
  public void check() {
    int i = nextIndex();
    require(Proofs.verifyInclusion(leaves[i], i, size, proofs[i], root), "a proof was rejected");
  }

  private int nextIndex() {
    return index++ & (size - 1);
  }

  private MerkleTree newMerkle() {
    return MerkleTree.build(
        size, (i, out, at) -> System.arraycopy(leaves[i], 0, out, at, leaves[i].length), hasher);
  }

  private HistoryTree newHistory() {
    HistoryTree tree = new HistoryTree();
    for (byte[] leaf : leaves) {
      tree.append(leaf);
    }
    return tree;
  }
}
