/** Finds the highest load that one server carries, and what a target rate needs. */
@NullMarked
package org.splicesig.replay.capacity;

import org.jspecify.annotations.NullMarked;
