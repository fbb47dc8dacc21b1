import { dist } from "./paths";
import { serve } from "./server";

console.log(`The playground is at ${(await serve(dist)).url} until you press Ctrl-C.`);
