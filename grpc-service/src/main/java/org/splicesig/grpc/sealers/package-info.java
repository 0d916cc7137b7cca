/** Sealers whose keys are outside the process: in a PKCS#11 token, or behind a plug-in. */
@NullMarked
package org.splicesig.grpc.sealers;

import org.jspecify.annotations.NullMarked;
