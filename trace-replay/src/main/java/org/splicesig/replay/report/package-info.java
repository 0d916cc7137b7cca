/** Shows results as text, JSON, CSV or a web page. */
@NullMarked
package org.splicesig.replay.report;

import org.jspecify.annotations.NullMarked;
