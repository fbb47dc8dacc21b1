import { serve } from "./server";

console.log(`The playground is at ${(await serve()).url} until you press Ctrl-C.`);
