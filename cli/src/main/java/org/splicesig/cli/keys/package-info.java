/** The {@code keygen} subcommand, and the loading of keys for the others. */
@NullMarked
package org.splicesig.cli.keys;

import org.jspecify.annotations.NullMarked;
