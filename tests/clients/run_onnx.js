// Reads [{model, inputs: {NAME: {dims, data}}}] and prints each model's outputs from ONNX Runtime.
import {readFileSync} from 'node:fs';
import process from 'node:process';
import * as ort from 'onnxruntime-web';

ort.env.wasm.numThreads = 1;
const results = [];
for (const {model, inputs} of JSON.parse(readFileSync(0, 'utf8'))) {
  const session = await ort.InferenceSession.create(readFileSync(model));
  const feeds = Object.entries(inputs).map(([name, {dims, data}]) => [
    name,
    new ort.Tensor('float32', data, dims),
  ]);
  const {outputs} = await session.run(Object.fromEntries(feeds));
  results.push([...outputs.data]);
}
process.stdout.write(JSON.stringify(results));
