import { onVllm, prefillAndDecode } from '../../engines/examples.js';
import type { Topic } from '../../explanation.js';

export const dynamoTopic: Topic = {
  title: 'Dynamo',
  codes: {
    'dynamo-release': {
      severity: 'error',
      except:
        'For a Dynamo that cannot load the engine, ' +
        'it is a warning where either release is unknown or the image may be patched.',
      cause: [
        'This release of Dynamo lacks something that the benchmark needs.',
        '- vLLM with separate prefill and decode needs 1.0.',
        '- vLLM with Mooncake needs 1.3, and so does running without NATS.',
        '- `publish_metrics` needs 1.6.',
        '',
        "Dynamo is installed into the engine's image, and imports the engine's private modules. These pairs therefore exit as they load:",
        '- Dynamo before 1.1 cannot load SGLang from 0.5.10, or vLLM from 0.20.',
        '- Dynamo before 1.5, which includes the default, cannot load SGLang from 0.5.19.',
        '- Dynamo 1.2 to 1.6.1 cannot load SGLang before 0.5.10.',
        '- Dynamo 1.5 to 1.6.1 cannot load vLLM from 0.32.',
        '',
        'An imported recipe that names no release draws only a warning, since its srtctl chooses one. Its script installs 0.8.0.',
      ].join('\n'),
      example: 'Dynamo 0.9 is chosen for vLLM with separate prefill and decode.',
      recipe: onVllm(prefillAndDecode, ".frontend('dynamo', { dynamo: { version: '0.9.0' } })"),
      remedy: 'Use the release that the message names, or change the setting.',
    },
  },
};
