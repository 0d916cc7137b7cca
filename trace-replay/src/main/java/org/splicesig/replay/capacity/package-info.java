/** Finds the highest load that one server carries, and sizes it for another. */
@NullMarked
package org.splicesig.replay.capacity;

import org.jspecify.annotations.NullMarked;
