import { githubWorkflows } from 'benchsmith';

export default githubWorkflows();
