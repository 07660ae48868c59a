/** A sound benchmark on one engine, spoilt by these calls. A call takes the place of the usual step of its kind. */
const exampleOn =
  (engine: string, image: string) =>
  (...calls: string[]): string => {
    const steps: [kind: RegExp, usual: string][] = [
      [/^cluster\(/, "cluster('b200')"],
      [/^\.model\(/, ".model('dsr1-fp8')"],
      [/^\.engine\(/, `.engine('${engine}')`],
      [/^\.image\(/, `.image('${image}')`],
      [/^\.(agg|disagg)\(/, '.agg(tp8)'],
      [/^\.(fixedSeq|agentic)\(/, '.fixedSeq(8192, 1024)'],
      [/^\.conc\(/, '.conc(64)'],
    ];
    const chain = steps.map(([kind, usual]) => calls.find((call) => kind.test(call)) ?? usual);
    const others = calls.filter((call) => !chain.includes(call));
    return [chain.slice(0, 2).join(''), chain.slice(2, 4).join(''), chain.slice(4).join(''), ...others].join('\n  ');
  };

export const onSglang = exampleOn('sglang', 'lmsysorg/sglang:v0.5.16');
export const onVllm = exampleOn('vllm', 'vllm/vllm-openai:v0.25.1');
export const onTrtllm = exampleOn('trtllm', 'nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc18');

export const prefillAndDecode = '.disagg({ prefill: tp8, decode: tp8 })';
export const withMtp = ".speculate({ method: 'mtp', steps: 2 })";
