/** What the subcommands share: streams, readers, errors and the terminal. */
@NullMarked
package org.splicesig.cli.io;

import org.jspecify.annotations.NullMarked;
