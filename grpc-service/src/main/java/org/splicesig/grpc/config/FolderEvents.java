package org.splicesig.grpc.config;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;

import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Uses kernel file events to find which folders of a directory have changed. Events miss changes
 * made through a link or by another machine, so {@link #watch} says if a folder is fully covered.
 */
final class FolderEvents implements AutoCloseable {
  private static final Set<String> LOCAL_FILE_SYSTEMS =
      Set.of("btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs");

  private final Path directory;
  private final Map<String, Object> identity;
  private final WatchService service;
  private final WatchKey own;
  private final Map<WatchKey, Path> folders = new HashMap<>();

  private FolderEvents(Path directory) throws IOException {
    this.directory = directory;
    identity = identify(directory);
    service = directory.getFileSystem().newWatchService();
    try {
      own = register(directory);
    } catch (IOException e) {
      service.close();
      throw e;
    }
  }

  /** Returns null unless the file system is local and on Linux. Elsewhere the JDK may poll. */
  static @Nullable FolderEvents open(Path directory) {
    try {
      return "Linux".equals(System.getProperty("os.name"))
              && LOCAL_FILE_SYSTEMS.contains(Files.getFileStore(directory).type())
          ? new FolderEvents(directory)
          : null;
    } catch (IOException e) {
      return null;
    }
  }

  private static Map<String, Object> identify(Path directory) throws IOException {
    return Files.readAttributes(directory, "unix:dev,ino");
  }

  private WatchKey register(Path path) throws IOException {
    return path.register(service, ENTRY_CREATE, ENTRY_DELETE, ENTRY_MODIFY);
  }

  /** Starts to watch a folder, and returns whether every change to its files will be reported. */
  boolean watch(Path folder) {
    try {
      if (Files.isSymbolicLink(folder)
          || !Files.getAttribute(folder, "unix:dev").equals(identity.get("dev"))) {
        return false;
      }
      folders.put(register(folder), folder);
      for (Path file : SignerFolder.list(folder, new TrackedFiles())) {
        if (!Files.readAttributes(file, "unix:isRegularFile,nlink", NOFOLLOW_LINKS)
            .equals(Map.of("isRegularFile", true, "nlink", 1))) {
          return false;
        }
      }
      return true;
    } catch (IOException | ClosedWatchServiceException e) {
      return false; // Such as at the kernel's limit on watches.
    }
  }

  /** Stops watching all other folders. */
  void keepOnly(Set<Path> present) {
    folders.forEach(
        (key, folder) -> {
          if (!present.contains(folder)) {
            key.cancel();
          }
        });
    folders.keySet().removeIf(key -> !key.isValid());
  }

  /**
   * Adds the folders that changed, came or went. Returns false if reports were lost, or if the path
   * now leads to another directory.
   */
  boolean takeChanges(Set<Path> changed) {
    List<WatchKey> taken = new ArrayList<>();
    try {
      for (WatchKey key; (key = service.poll()) != null; ) {
        List<WatchEvent<?>> events = key.pollEvents();
        Path folder = folders.get(key);
        if (folder != null) {
          changed.add(folder);
        }
        if (key == own) {
          for (WatchEvent<?> event : events) {
            if (!(event.context() instanceof Path name)) {
              return false;
            }
            changed.add(directory.resolve(name));
          }
        }
        taken.add(key);
      }
      taken.forEach(WatchKey::reset); // Only now, or a busy folder would keep the loop going.
      return own.isValid() && identity.equals(identify(directory));
    } catch (IOException | ClosedWatchServiceException e) {
      return false;
    }
  }

  @Override
  public void close() {
    try {
      service.close();
    } catch (IOException e) {
      // The watch has stopped even if closing failed.
    }
  }
}
