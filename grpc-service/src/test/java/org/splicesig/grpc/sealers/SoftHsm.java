package org.splicesig.grpc.sealers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.splicesig.internal.io.Failures;

/** Throw-away SoftHSM2 tokens. The library sees only those made before it is first loaded. */
final class SoftHsm {
  static final Path LIBRARY = Path.of("/usr/lib/softhsm/libsofthsm2.so");
  static final String PIN = "123456";

  private final Path directory;

  SoftHsm(Path directory) throws Exception {
    this.directory = directory;
    String config = System.getenv("SOFTHSM2_CONF");
    assumeTrue(
        config != null && Path.of(config).getParent().endsWith("target"),
        "needs the SOFTHSM2_CONF that the build sets");
    assumeTrue(Files.exists(LIBRARY), "needs softhsm2");
    assumeTrue(!sh("command -v pkcs11-tool || true").isEmpty(), "needs opensc");
    assumeTrue(!sh("command -v openssl || true").isEmpty(), "needs openssl");
    Path tokens = Files.createDirectory(directory.resolve("tokens"));
    Files.writeString(
        Path.of(config), "directories.tokendir = " + tokens + "\nlog.level = ERROR\n");
  }

  /** Makes a token and returns its slot's id. */
  String newToken(String label, String pin) throws Exception {
    String output =
        sh("softhsm2-util --init-token --free --so-pin 654321 --label " + label + " --pin " + pin);
    Matcher slot = Pattern.compile("reassigned to slot (\\d+)").matcher(output);
    assertTrue(slot.find(), output);
    return slot.group(1);
  }

  /** Runs pkcs11-tool, logged in. */
  String tool(String slot, String arguments) throws Exception {
    return sh(
        "pkcs11-tool --module %s --slot %s --login --pin %s %s"
            .formatted(LIBRARY, slot, PIN, arguments));
  }

  /** Makes a key and its certificate with keytool. */
  void keytool(String slot, String arguments) throws Exception {
    Files.writeString(
        directory.resolve("hsm.cfg"),
        """
        name = hsm
        library = %s
        slot = %s
        attributes(generate, CKO_PRIVATE_KEY, *) = {
          CKA_TOKEN = true
          CKA_SIGN = true
          CKA_SENSITIVE = true
          CKA_EXTRACTABLE = false
        }
        """
            .formatted(LIBRARY, slot));
    sh(
        "'%s/bin/keytool' -genkeypair -keystore NONE -storetype PKCS11 -addprovider SunPKCS11"
                .formatted(System.getProperty("java.home"))
            + " -providerArg hsm.cfg -providerName SunPKCS11-hsm"
            + " -dname CN=splicesig -storepass %s %s".formatted(PIN, arguments));
  }

  String sh(String script) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder("sh", "-ec", script)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), script + "\n" + output);
    return output;
  }

  /** Ends this process's sessions, and with them its logins, as an HSM's restart does. */
  static void dropSessions() throws ReflectiveOperationException {
    Class<?> wrapper = Class.forName("sun.security.pkcs11.wrapper.PKCS11");
    Field loaded = wrapper.getDeclaredField("moduleMap");
    loaded.setAccessible(true);
    Object library = ((Map<?, ?>) loaded.get(null)).get(LIBRARY.toString());
    Method close = wrapper.getMethod("C_CloseSession", long.class);
    for (long handle = 1; handle < 2_000; handle++) { // SoftHSM counts its handles up from 1.
      try {
        close.invoke(library, handle);
      } catch (InvocationTargetException e) {
        assertTrue(Failures.rootMessage(e).contains("CKR_SESSION_HANDLE_INVALID"));
      }
    }
  }
}
